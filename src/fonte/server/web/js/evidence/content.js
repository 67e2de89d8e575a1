// What a source looks like: a page, a row, a stretch of text or a live reading.
import { get } from "../api.js";
import { h } from "../dom.js";
import { named, t } from "../i18n.js";
import { facts, loaded } from "../widgets.js";
import { pageViewer } from "./pages.js";

const LONG_QUOTATION = 220; // longer, it would push the page out of sight

export const liveFacts = (data = {}) =>
  facts(
    Object.entries(data).map(([column, value]) => [named("column", column), value === null ? null : String(value)]),
  );

export function evidenceContent({ kind, text, data, source }) {
  const quotation = text && h("blockquote", text);
  if (kind === "live") return [quotation, liveFacts(data)];
  if (!source.file) return quotation;
  if (source.page || /\.pdf$/i.test(source.file)) {
    const seen = source.box || kind === "related"; // on the page, or already in the conversation
    const folded = seen && text?.length > LONG_QUOTATION && h("details", h("summary", t("source.quoted")), quotation);
    return [folded || quotation, pageViewer(source)];
  }
  // Not everything that can be cited can be opened; then the quotation is all there is.
  const orQuotation = (error) => (error.status === 404 && quotation) || Promise.reject(error);
  return loaded(() => (source.row ? row(source, kind, text) : passages(source, text)).catch(orQuotation));
}

async function row({ file, row, sheet }, kind, text = "") {
  const { cells } = await get("documents/row", { file, row, sheet });
  const stated = kind === "attribute" ? text.split("; ").map((part) => part.split(": ")[0]) : [];
  const cell = ({ label, value }) => {
    const cited = stated.some((name) => label === name || label.startsWith(`${name} (`));
    return [label, cited && value ? h("mark", value) : value];
  };
  return facts(cells.map(cell), "dl.listing");
}

async function passages({ file, section }, quoted = "") {
  const { passages } = await get("documents/passages", { file, section });
  const lines = quoted.split("\n").filter(Boolean);
  const marked = (text) => {
    const line = lines.find((one) => text.includes(one));
    if (!line) return text.length > 20 && quoted.includes(text) ? h("mark", text) : text;
    const at = text.indexOf(line);
    return [text.slice(0, at), h("mark", line), marked(text.slice(at + line.length))];
  };
  const sheet = h(
    ".paper",
    passages.map((passage, index) => [
      passage.section &&
        passage.section !== passages[index - 1]?.section &&
        h("h3", passage.section.split(" > ").at(-1)),
      h("p", marked(passage.text)),
    ]),
  );
  requestAnimationFrame(() => sheet.querySelector("mark")?.scrollIntoView({ block: "nearest" }));
  return [quoted && !sheet.querySelector("mark") && h("blockquote", quoted), passages.length > 0 && sheet];
}
