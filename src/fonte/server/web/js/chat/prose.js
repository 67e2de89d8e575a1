// An answer's plain text, with its marks as buttons and its product codes as links.
import { h } from "../dom.js";
import { markButton } from "../evidence/panel.js";
import { t } from "../i18n.js";
import { icon } from "../icons.js";
import { codeLink, productLinks } from "../links.js";
import { table } from "../widgets.js";

const STEP = /^(\d{1,2})[.)]\s+(.*)$/;
const SIGNAL_WORD = /^(⚠|(\p{Lu}{6,}|警告|注意|危险)\s?[:：!！])/u;
const COMPARED = /^(.+?)(?:: |：)(.+ \| .+?) ?((?:\[\d+\])+)[.。]?$/;

const escaped = (text) => text.replace(/[.*+?^${}()|[\]\\]/g, "\\$&");

/** The lines "Label: a | b [1][2]." under a heading that names the products, if every one has a value for each. */
export function comparisonIn({ answer, results }) {
  const lines = answer.split("\n");
  const start = lines.findIndex((line) => {
    const parts = line.split(" | ");
    return parts.length > 1 && parts.length === results.length && parts.every((part, i) => part.includes(results[i].code));
  });
  const rows = [];
  for (const line of start < 0 ? [] : lines.slice(start + 1)) {
    const [, label, values, marks] = line.match(COMPARED) ?? [];
    if (values?.split(" | ").length !== results.length) break;
    rows.push({ label, values: values.split(" | "), marks });
  }
  return rows.length ? { start, rows } : null;
}

export function prose(answer, cards) {
  const evidence = new Map(answer.evidence.map((item) => [`[${item.n}]`, item]));
  const codes = [...cards.keys()].filter((code) => /\D/.test(code)); // a bare number may as well be a measure
  const patterns = codes.sort((a, b) => b.length - a.length).map((code) => `|(?<![\\w-])${escaped(code)}(?![\\w-])`);
  const pieces = new RegExp(`(\\[\\d+\\]${patterns.join("")})`);
  const inline = (text) =>
    text
      .replace(/ (?=\[\d+\])/g, "\u00a0")
      .split(pieces)
      .map((piece, index) => {
        if (evidence.has(piece)) return markButton(evidence.get(piece));
        return index % 2 && cards.has(piece) ? codeLink(piece) : piece;
      });

  const blocks = answer.answer.split("\n").map((line) => block(line, inline));
  const comparison = comparisonIn(answer);
  if (comparison) {
    blocks.splice(comparison.start, comparison.rows.length + 1, comparisonTable(comparison.rows, answer.results, inline));
  }
  return h(".prose", { lang: answer.language }, blocks);
}

function block(line, inline) {
  const step = line.match(STEP);
  if (step) return h("p.step", h("b", step[1]), h("span", inline(step[2])));
  if (SIGNAL_WORD.test(line)) return h(".notice.caution", icon("alert"), h("p", inline(line)));
  return line.trim() && h("p", inline(line));
}

function comparisonTable(rows, results, inline) {
  const heading = ({ code, name }) => h(".titled", codeLink(code), h("small", name));
  const row = ({ label, values, marks }) => [
    label,
    ...values.map((value) => (new Set(values).size > 1 ? h("strong", value) : value)),
    h(".nowrap", inline(marks)),
  ];
  const links = results.map(productLinks);
  const last = links[0].length ? [[h("span.unseen", t("links")), ...links.map((some) => h(".row", some)), ""]] : [];
  return table(t("chat.comparison"), ["", ...results.map(heading), ""], [...rows.map(row), ...last]);
}
