// "Why this answer": what was recognised, which sources were consulted, and where the time went.
import { h } from "../dom.js";
import { named, number, t } from "../i18n.js";
import { icon } from "../icons.js";
import { badge, table } from "../widgets.js";

const duration = (ms) => (ms < 1000 ? `${number(ms, ms < 10 ? 1 : 0)} ms` : `${number(ms / 1000, 1)} s`);
const part = (title, content) => content && h(".why-part", h("h3.eyebrow", title), content);

export function whyPanel({ route, entities, trace = {} }) {
  const consulted = route.map((name, index) => [index > 0 && icon("right"), badge(named("route", name), "accent")]);
  const recognised = entities.map(({ code, match }) => badge(`${code} · ${named("matched", match)}`));
  const wording = trace.written_by ? t("why.written", { model: trace.written_by }) : t("why.quoted");
  return h(
    ".card.why",
    part(t("why.route"), route.length > 0 && h(".row", consulted)),
    part(t("why.recognised"), entities.length > 0 && h(".row", recognised)),
    part(t("why.wording"), h("p", wording, trace.fallback && h("small", ` (${trace.fallback})`))),
    part(t("why.workflow"), trace.workflow && workflow(trace.workflow)),
    part(t("why.time"), trace.total_ms > 0 && timings(trace)),
    part(t("why.calls"), trace.calls?.length > 0 && modelCalls(trace.calls)),
  );
}

/** A node's children stand under the call that split it. */
function workflow({ question, calls, children }) {
  const row = ({ role, model, cost }) =>
    h(
      "li",
      h(
        ".call",
        h("span", named("stage", role)),
        model === "quoted" ? badge(t("why.no_model")) : badge(model, "accent"),
        h("span", t("why.cost", { cost: number(cost, 6) })),
      ),
      role === "planner" && children.map(workflow),
    );
  return h(".workflow", h("p", question), h("ol", calls.map(row)));
}

function timings(trace) {
  const stages = Object.entries(trace).filter(([key]) => key.endsWith("_ms") && key !== "total_ms");
  const row = ([key, ms]) => {
    const bar = h("i");
    bar.style.width = `${Math.min(100, (100 * ms) / trace.total_ms)}%`;
    return h("li", h("span", named("stage", key.slice(0, -3))), h("span.bar", bar), h("span", duration(ms)));
  };
  return h(
    "ul.timings",
    stages.map(row),
    h("li", h("strong", t("why.total")), h("span"), h("strong", duration(trace.total_ms))),
  );
}

function modelCalls(calls) {
  const row = (call) => [
    call.model,
    named("stage", call.role),
    `${number(call.input_tokens ?? 0)} / ${number(call.output_tokens ?? 0)}`,
    duration(call.call_ms ?? 0),
  ];
  return table(t("why.calls"), [t("why.model"), t("why.role"), t("why.tokens"), t("why.time")], calls.map(row));
}
