// An answer's plain text, with its marks as buttons and its product codes as links.
import { h } from "../dom.js";
import { markButton } from "../evidence/panel.js";
import { icon } from "../icons.js";
import { codeLink } from "../links.js";

const STEP = /^(\d{1,2})[.)]\s+(.*)$/;
const SIGNAL_WORD = /^(⚠|(\p{Lu}{6,}|警告|注意|危险)\s?[:：!！])/u;
const MARKS = / ?((?:\[\d+\])+[.。:：,;]?)/;
const LAST_WORD = /(\d[\d.,]{0,8} )?\S{0,12}$/; // with its number, if it is a unit

const escaped = (text) => text.replace(/[.*+?^${}()|[\]\\]/g, "\\$&");

/** A function from a stretch of the answer to its nodes. */
export function inlineFor(answer, cards) {
  const evidence = new Map(answer.evidence.map((item) => [`[${item.n}]`, item]));
  const codes = [...cards.keys()].filter((code) => /\D/.test(code)); // a bare number may as well be a measure
  const anyCode = new RegExp(
    `(?<![\\w-])(${codes
      .sort((a, b) => b.length - a.length)
      .map(escaped)
      .join("|")})(?![\\w-])`,
  );
  const linked = (text) =>
    (codes.length ? text.split(anyCode) : [text]).map((piece, i) => (i % 2 ? codeLink(piece) : piece));
  const marks = (text) =>
    text.split(/(\[\d+\])/).map((one) => (evidence.has(one) ? markButton(evidence.get(one)) : one));
  return (text) => {
    const nodes = [];
    text.split(MARKS).forEach((piece, index) => {
      if (index % 2 === 0) return nodes.push(...linked(piece));
      const before = nodes.pop();
      const cut = before.search(LAST_WORD); // a mark never starts a line
      nodes.push(before.slice(0, cut), h("span.nowrap", before.slice(cut), " ", marks(piece)));
    });
    return nodes;
  };
}

/** `tabled` is a run of the lines that is shown as a table instead: { start, length, element }. */
export function prose(answer, inline, tabled) {
  const lines = answer.answer.split("\n");
  const blocks = [];
  for (let at = 0; at < lines.length; at += 1) {
    const step = lines[at].match(STEP);
    if (at === tabled?.start) {
      blocks.push(tabled.element);
      at += tabled.length - 1;
    } else if (step) blocks.push(h("p.step", h("b", step[1]), h("span", inline(step[2]))));
    else if (SIGNAL_WORD.test(lines[at])) {
      const warning = lines.slice(at, warningEnd(lines, at));
      blocks.push(h(".notice.caution", icon("alert"), h("p", inline(warning.join(" ")))));
      at += warning.length - 1;
    } else if (lines[at].trim()) blocks.push(h("p", inline(lines[at])));
  }
  return h(".prose", { lang: answer.language }, blocks);
}

/** A warning's further sentences come a line each. They end at the next step, warning or mark. */
function warningEnd(lines, start) {
  let end = start + 1;
  while (end < lines.length && !MARKS.test(lines[end - 1]) && !STEP.test(lines[end]) && !SIGNAL_WORD.test(lines[end])) {
    end += 1;
  }
  return end;
}
