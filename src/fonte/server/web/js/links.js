import { h } from "./dom.js";
import { t } from "./i18n.js";
import { icon } from "./icons.js";
import { session } from "./session.js";

const SCHEMES = ["http:", "https:", "mailto:", "tel:"];

function isSafe(address) {
  try {
    return SCHEMES.includes(new URL(address).protocol);
  } catch {
    return false;
  }
}

/** The only way that an address from settings or data becomes a link. */
export const outsideLink = (selector, href, ...children) =>
  isSafe(href) && h(selector, { href, target: "_blank", rel: "noopener noreferrer" }, children, icon("external"));

export function siteLink(name, values, selector = "a.button.small") {
  const filled = session.site.links?.[name]?.replace(/\{(code|name|question)\}/g, (_, key) =>
    encodeURIComponent(values[key] ?? ""),
  );
  return filled && outsideLink(selector, filled, t(`link.${name}`));
}

export const productLinks = (product) => [siteLink("product", product), siteLink("quote", product)].filter(Boolean);

export const productAddress = (code) => `#/product/${encodeURIComponent(code)}`;
export const codeLink = (code) => h("a.code", { href: productAddress(code), translate: "no" }, code);
