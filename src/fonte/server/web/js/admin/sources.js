import { get, post, remove, upload } from "../api.js";
import { formDialog } from "../dialogs.js";
import { fill, h } from "../dom.js";
import { named, number, t } from "../i18n.js";
import { icon } from "../icons.js";
import {
  action,
  badge,
  batched,
  button,
  dropZone,
  empty,
  failure,
  filtered,
  iconButton,
  loaded,
  page,
  table,
} from "../widgets.js";
import { ingestProgress } from "./ingest.js";

export function sourcesPage() {
  const list = loaded(async () => {
    const { sources, warnings } = await get("sources");
    sources.sort((a, b) => Boolean(b.warnings?.length) - Boolean(a.warnings?.length));
    return [
      warnings.map((warning) => h(".notice.caution", icon("alert"), h("p", warning))),
      sources.length
        ? filtered(sources, (found) => sourceTable(found, confirmRemoval))
        : empty("database", t("sources.none")),
    ];
  });
  const progress = ingestProgress(list.reload);
  const remarks = h(".stack");
  const tell = ({ detail }) => detail && remarks.append(h(".notice", icon("info"), h("p", detail)));
  const folder = h("input.filter", { placeholder: t("sources.folder"), "aria-label": t("sources.folder") });

  async function onfiles(files) {
    let started = false;
    fill(remarks);
    for (const file of files) {
      fill(progress.element, h(".card.ingest", h(".row", h("i.spinner"), t("sources.sending", { file: file.name }))));
      try {
        tell(await upload("sources", { file, folder: folder.value.trim() }));
        started = true;
      } catch (error) {
        remarks.append(failure(new Error(`${file.name}: ${error.message}`)));
      }
    }
    await progress.follow({ started });
  }

  function confirmRemoval(file) {
    const submit = async () => {
      fill(remarks);
      tell(await remove("sources", { file }));
      progress.follow();
    };
    formDialog({
      title: t("sources.remove", { file }),
      text: t("sources.remove.text"),
      confirm: t("remove"),
      tone: "danger",
      submit,
    });
  }

  const reread = action(() => post("ingest").then(() => progress.follow()));
  return page(
    t("nav.sources"),
    t("sources.lead"),
    dropZone({ title: t("sources.choose"), hint: t("sources.hint"), multiple: true, onfiles }),
    h(".row.apart", folder, button("", "refresh", t("sources.reread"), reread)),
    remarks,
    progress.element,
    list,
  );
}

function sourceTable(sources, onremove) {
  const row = ({ file, kind, counts = {}, warnings = [] }) => [
    h(
      ".titled",
      file,
      warnings.map((warning) => h("small.warning", icon("alert"), warning)),
    ),
    kind && badge(named("kind", kind)),
    h(
      ".row.muted",
      Object.entries(counts).map(([name, count]) =>
        h("span.nowrap", `${named("count", name)} `, h("b", number(count))),
      ),
    ),
    h(
      ".row.end",
      iconButton("trash", t("sources.remove", { file }), () => onremove(file)),
    ),
  ];
  const headers = [t("sources.file"), t("document.type"), t("sources.contents"), h("span.unseen", t("remove"))];
  return batched(sources, (some) => table(t("nav.sources"), headers, some.map(row)));
}
