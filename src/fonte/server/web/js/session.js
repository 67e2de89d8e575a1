import { get } from "./api.js";
import { recall } from "./storage.js";

export const embedded = new URLSearchParams(location.search).has("embed");
const NOBODY = { roles: [], admin: false };
export const session = { site: { title: "Fonte", anonymous: true, links: {} }, me: NOBODY };

export async function loadSession() {
  session.me = NOBODY;
  session.site = await get("site");
  if (!session.site.anonymous && !recall("token")) return;
  session.me = await get("me").catch((error) => {
    if (error.status !== 401) throw error;
    return NOBODY;
  });
}

/** Draws everything anew, as when the user or the language changes. */
export const restart = () => dispatchEvent(new Event("fonte:restart"));
