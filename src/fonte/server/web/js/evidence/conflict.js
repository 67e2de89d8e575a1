import { h } from "../dom.js";
import { t } from "../i18n.js";
import { icon } from "../icons.js";
import { badge } from "../widgets.js";
import { sourceButton } from "./panel.js";

export function conflictCard({ subject, claims, prevailed, why }) {
  const claim = ({ value, source }) => {
    const won = value === prevailed?.value && source.file === prevailed.source.file;
    return h(
      won ? "li.won" : "li",
      h("strong", value),
      won && badge(t("conflict.prevails"), "good", "check"),
      sourceButton({ source }),
    );
  };
  return h(
    ".card.conflict",
    h("p.conflict-head", icon("conflict"), h("strong", t("conflict")), h("span", subject)),
    h("ul", claims.map(claim)),
    h("p.muted", why),
  );
}
