import { h } from "../dom.js";
import { t } from "../i18n.js";
import { codeLink, productLinks } from "../links.js";
import { table } from "../widgets.js";

const COMPARED = /^(.+?)(?:: |：)(.+ \| .+?) ?((?:\[\d+\])+)[.。]?$/;

/** The lines "Label: a | b [1][2]." under a heading that names the products, as a table; null if there are none. */
export function comparison({ answer, results }, inline) {
  const lines = answer.split("\n");
  const start = lines.findIndex((line) => {
    const parts = line.split(" | ");
    return (
      parts.length > 1 && parts.length === results.length && parts.every((part, i) => part.includes(results[i].code))
    );
  });
  const rows = [];
  for (const line of start < 0 ? [] : lines.slice(start + 1)) {
    const [, label, written, marks] = line.match(COMPARED) ?? [];
    const values = written?.split(" | ");
    if (values?.length !== results.length) break;
    const differ = new Set(values).size > 1;
    rows.push([h(".row.apart", label, inline(marks)), ...values.map((value) => (differ ? h("strong", value) : value))]);
  }
  if (!rows.length) return null;
  const headings = results.map(({ code, name }) => h(".titled", codeLink(code), h("small", name)));
  const links = results.map(productLinks);
  const last = links[0].length ? [[h("span.unseen", t("links")), ...links.map((some) => h(".links", some))]] : [];
  const element = table(t("chat.comparison"), ["", ...headings], [...rows, ...last]);
  element.classList.replace("folding", "comparison");
  return { start, length: rows.length + 1, element };
}
