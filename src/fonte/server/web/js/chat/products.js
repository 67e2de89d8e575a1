// The products of an answer: a card for one, a table for several.
import { h } from "../dom.js";
import { t } from "../i18n.js";
import { icon } from "../icons.js";
import { codeLink, productLinks } from "../links.js";
import { batched, certaintyBadge, facts, table } from "../widgets.js";

const ON_A_CARD = 6;
const MOST_COLUMNS = 3;

// A result may also be a family or another maker's product, which has no card and so no links.
const withCard = (result, cards) => ({
  attributes: [],
  ...result,
  ...cards.get(result.code),
  ours: cards.has(result.code),
});
const links = (product) => (product.ours ? productLinks(product) : []);
const title = ({ code, ours, certainty }, marks) =>
  h(".row", ours ? codeLink(code) : h("span.code", code), marks, certaintyBadge(certainty));

export function products({ results, entities, status, answer }, cards) {
  if (results.length > 1)
    return resultTable(
      results.map((result) => withCard(result, cards)),
      answer,
    );
  if (results.length) return card(withCard(results[0], cards), ON_A_CARD);
  const subjects = entities.filter(({ code }) => cards.has(code));
  return status === "answered" && subjects.length === 1 && card(withCard(subjects[0], cards), 0);
}

/** Where the answer gives each result a line, the table takes the place of those lines, and keeps all that they say. */
export function listing({ results, answer }, cards, inline) {
  const lines = answer.split("\n");
  const entry = (line = "", { code, name }) => {
    const head = name && name !== code ? `${code} (${name})` : code;
    return line.startsWith(head) && line.slice(head.length).match(/^(?![\w-])[,，]? ?(.*?) ?((?:\[\d+\])+)[.。]?$/);
  };
  const start = lines.findIndex((_, at) => results.every((result, index) => entry(lines[at + index], result)));
  if (results.length < 2 || start < 0) return null;
  const entries = results.map((result, index) => {
    const [, said, marks] = entry(lines[start + index], result);
    return { ...withCard(result, cards), said, marks: inline(marks) };
  });
  return { start, length: results.length, element: resultTable(entries, answer, entries.length) };
}

const card = (product, attributes) =>
  h(
    ".card.product-card",
    h(
      ".product-head",
      h(".emblem", icon("box")),
      h(".titled", title(product), h("span", product.name)),
      h(".row", links(product)),
    ),
    facts(product.attributes.slice(0, attributes).map(({ label, value }) => [label, value])),
  );

/** The columns that the answer names come first, then those that most products have. */
function columnsOf(results, answer) {
  const counts = new Map();
  for (const { label } of results.flatMap((product) => product.attributes)) {
    counts.set(label, (counts.get(label) ?? 0) + 1);
  }
  const weight = (label) => counts.get(label) + (answer.includes(label) ? results.length : 0);
  const common = [...counts.keys()].filter((label) => weight(label) * 2 >= results.length);
  return common.sort((a, b) => weight(b) - weight(a)).slice(0, MOST_COLUMNS);
}

function resultTable(results, answer, atFirst = 10) {
  const columns = columnsOf(results, answer);
  const linked = results.some((product) => links(product).length);
  const row = (product) => {
    const values = columns.map((column) => product.attributes.find(({ label }) => label === column)?.value);
    const inColumns = columns.map((column, index) => `${column}: ${values[index]}`);
    const note = (product.said ?? "")
      .split("; ")
      .filter((part) => !inColumns.includes(part))
      .join("; ");
    return [
      h(".titled", title(product, product.marks), h("small", product.name), note && h("span.note", note)),
      ...values,
      ...(linked ? [h(".links", links(product))] : []),
    ];
  };
  const headers = [t("product"), ...columns, ...(linked ? [h("span.unseen", t("links"))] : [])];
  return batched(results, (some) => table(t("chat.results"), headers, some.map(row)), atFirst);
}
