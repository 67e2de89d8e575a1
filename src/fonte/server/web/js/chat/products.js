// The products of an answer: a card for one, a table for several.
import { h } from "../dom.js";
import { t } from "../i18n.js";
import { icon } from "../icons.js";
import { codeLink, productLinks } from "../links.js";
import { batched, certaintyBadge, facts, table } from "../widgets.js";

const ON_A_CARD = 6;
const MOST_COLUMNS = 4;

export function products({ results, entities, status, answer }, cards) {
  const subject = status === "answered" && entities.filter(({ code }) => cards.has(code));
  const shown = results.length ? results : subject.length === 1 ? subject : [];
  const full = shown.map((one) => ({ attributes: [], category: [], ...one, ...cards.get(one.code) }));
  const code = (product) => (cards.has(product.code) ? codeLink(product.code) : h("span.code", product.code));
  const links = (product) => (cards.has(product.code) ? productLinks(product) : []);
  if (full.length === 1) return card(full[0], code, links, results.length > 0);
  return full.length > 1 && resultTable(full, code, links, answer);
}

function card(product, code, links, detailed) {
  const attributes = detailed ? product.attributes.slice(0, ON_A_CARD) : [];
  return h(
    ".card.product-card",
    h(
      ".product-head",
      h(".emblem", icon("box")),
      h(".titled", h(".row", code(product), certaintyBadge(product.certainty)), h("span", product.name)),
      h(".row", links(product)),
    ),
    facts(attributes.map(({ label, value }) => [label, value])),
  );
}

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

function resultTable(results, code, links, answer) {
  const columns = columnsOf(results, answer);
  const linked = results.some((product) => links(product).length);
  const row = (product) => [
    h(".titled", h(".row", code(product), certaintyBadge(product.certainty)), h("small", product.name)),
    ...columns.map((column) => h(".nowrap", product.attributes.find(({ label }) => label === column)?.value ?? "–")),
    ...(linked ? [h(".row.end.links", links(product))] : []),
  ];
  const headers = [t("product"), ...columns, ...(linked ? [h("span.unseen", t("links"))] : [])];
  return batched(results, (some) => table(t("chat.results"), headers, some.map(row)), 10);
}
