// A framed or private page may be refused storage; then a value lasts as long as the page.

const fallback = new Map();

export function recall(key) {
  try {
    return sessionStorage.getItem(`fonte.${key}`) ?? localStorage.getItem(`fonte.${key}`);
  } catch {
    return fallback.get(key) ?? null;
  }
}

export function keep(key, value, { lasting = true } = {}) {
  fallback.set(key, value);
  try {
    for (const storage of [sessionStorage, localStorage]) storage.removeItem(`fonte.${key}`);
    if (value) (lasting ? localStorage : sessionStorage).setItem(`fonte.${key}`, value);
  } catch {
    // kept in the fallback
  }
}
