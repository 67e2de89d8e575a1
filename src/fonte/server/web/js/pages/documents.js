import { get } from "../api.js";
import { h } from "../dom.js";
import { baseName, serialRange } from "../evidence/label.js";
import { openEvidence } from "../evidence/panel.js";
import { named, t } from "../i18n.js";
import { batched, empty, filtered, loaded, page, table } from "../widgets.js";

export function documentsPage() {
  const content = loaded(async () => {
    const { documents } = await get("documents");
    return documents.length ? filtered(documents, documentTable) : empty("document", t("documents.none"));
  });
  return page(t("nav.documents"), t("documents.lead"), content);
}

export function documentTable(documents) {
  const row = (source) => {
    const onclick = (event) => openEvidence({ source }, event.currentTarget);
    return [
      h(
        ".titled",
        h("button.link", { type: "button", onclick }, source.title || baseName(source.file)),
        h("small", source.file),
      ),
      source.type && named("type", source.type),
      source.revision,
      serialRange(source),
      source.language?.toUpperCase(),
    ];
  };
  const headers = [t("document"), t("document.type"), t("source.revision"), t("source.serials"), t("language")];
  return batched(documents, (some) => table(t("nav.documents"), headers, some.map(row)));
}
