// Figures read from a live system, each with the time of reading.
import { h } from "../dom.js";
import { liveFacts } from "../evidence/content.js";
import { moment, named, t } from "../i18n.js";

const MOST_TILES = 6;

export function liveValues(evidence) {
  const read = evidence.filter(({ kind }) => kind === "live");
  return read.length > 0 && read.length <= MOST_TILES && h(".live-values", read.map(tile));
}

function tile({ text, data = {}, source }) {
  const parts = text.split("; "); // the subject, then the values as the answer words them
  const figures = Object.keys(data).filter((column) => column.toLowerCase() !== "currency" && data[column] !== null);
  return h(
    ".card.live",
    h("p.eyebrow", h("i.pulse"), named("query", source.query)),
    figures.length === 1 ? h("p.figure", parts.at(-1)) : liveFacts(data),
    h("p", parts[0]),
    h(
      "small",
      h("time", { datetime: source.read_at }, t("live.read", { system: source.system, time: moment(source.read_at) })),
    ),
  );
}
