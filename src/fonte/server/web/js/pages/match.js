import { upload } from "../api.js";
import { fill, h } from "../dom.js";
import { t } from "../i18n.js";
import { codeLink } from "../links.js";
import { badge, batched, certaintyBadge, dropZone, empty, loaded, page, table } from "../widgets.js";

const CANDIDATES = 3;

export function matchPage() {
  const outcome = h("");
  const onfiles = ([file]) =>
    fill(
      outcome,
      loaded(() => upload("match", { file }).then(results)),
    );
  const zone = dropZone({
    title: t("match.choose"),
    hint: t("match.hint"),
    accept: ".csv,.tsv,.xlsx,.xls,.jsonl",
    onfiles,
  });
  return page(t("nav.match"), t("match.lead"), zone, outcome);
}

function results({ matches }) {
  if (!matches.length) return empty("match", t("match.empty"));
  const row = ({ id, name, match, certainty, hits }) => [
    h(".titled", h("span.code", id), h("small", name)),
    match
      ? h(
          ".titled",
          h(".row", codeLink(match), certaintyBadge(certainty)),
          h("small", hits.find((hit) => hit.id === match)?.name),
        )
      : badge(t("match.none")),
    h(
      ".row",
      hits
        .filter((hit) => hit.id !== match)
        .slice(0, CANDIDATES)
        .map((hit) => codeLink(hit.id)),
    ),
  ];
  const headers = [t("match.theirs"), t("match.ours"), t("match.candidates")];
  return [
    h(
      "p.muted",
      { role: "status" },
      t("match.summary", { found: matches.filter((one) => one.match).length, total: matches.length }),
    ),
    batched(matches, (some) => table(t("nav.match"), headers, some.map(row))),
  ];
}
