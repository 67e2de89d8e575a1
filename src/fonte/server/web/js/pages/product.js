import { get } from "../api.js";
import { startAsking } from "../chat/page.js";
import { h } from "../dom.js";
import { sourceIconButton } from "../evidence/panel.js";
import { t } from "../i18n.js";
import { productLinks } from "../links.js";
import { button, empty, facts, loaded, page } from "../widgets.js";
import { documentTable } from "./documents.js";
import { relationGraph } from "./graph.js";

const section = (title, content) => h("section.stack", h("h2", title), content);

export function productPage(code) {
  const unknown = (error) => (error.status === 404 ? empty("search", t("product.unknown")) : Promise.reject(error));
  const element = page(
    code,
    null,
    loaded(() => get(`entities/${encodeURIComponent(code)}`).then(details, unknown)),
  );
  if (history.length > 1) element.prepend(button(".small.quiet.back", "left", t("back"), () => history.back()));
  element.classList.add("product-page");
  return element;
}

function details(product) {
  const {
    code,
    name,
    description,
    brand,
    family,
    category = [],
    attributes = [],
    relations = [],
    documents = [],
  } = product;
  const specification = ({ label, value, source }) => [
    label,
    [h("span", value), source && sourceIconButton({ kind: "attribute", text: `${code}; ${label}: ${value}`, source })],
  ];
  return [
    h(".product-intro", name && h("p.product-name", name), description && h("p.muted", description)),
    facts([
      [t("product.category"), category.join(" › ")],
      [t("product.family"), family],
      [t("product.brand"), brand],
    ]),
    h(
      ".row",
      button(".primary.small", "ask", t("product.ask"), () => startAsking(`${code}: `)),
      product.kind === "product" && productLinks(product),
    ),
    attributes.length > 0 &&
      section(t("product.specifications"), facts(attributes.map(specification), "dl.listing.specifications")),
    section(
      t("product.relations"),
      relations.length ? relationGraph(product) : h("p.muted", t("product.no_relations")),
    ),
    documents.length > 0 && section(t("nav.documents"), documentTable(documents)),
  ];
}
