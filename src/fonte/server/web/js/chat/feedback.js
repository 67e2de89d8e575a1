// The row under an answer: thumbs, copy, and the switch for its explanation.
import { post } from "../api.js";
import { fill, h } from "../dom.js";
import { sourceLabel } from "../evidence/label.js";
import { t } from "../i18n.js";
import { action, button, iconButton, toast } from "../widgets.js";
import { whyPanel } from "./why.js";

export function feedbackBar(answer) {
  const comment = h("");
  const why = h("");
  const send = (helpful, text) => post("feedback", { answer: answer.id, helpful, comment: text });

  const thumb = (helpful) => {
    const vote = action(async () => {
      await send(helpful);
      for (const other of thumbs) other.setAttribute("aria-pressed", other === element);
      if (helpful) thank();
      else fill(comment, commentForm()).querySelector("input").focus();
    });
    const element = iconButton(helpful ? "up" : "down", t(helpful ? "feedback.up" : "feedback.down"), vote);
    element.setAttribute("aria-pressed", "false");
    return element;
  };
  const thumbs = answer.id ? [thumb(true), thumb(false)] : [];

  function thank() {
    fill(comment);
    toast(t("feedback.thanks"));
  }

  function commentForm() {
    const label = t("feedback.comment");
    const input = h("input", { "aria-label": label, placeholder: label, maxlength: 2000, required: true });
    const onsubmit = action(async () => {
      await send(false, input.value);
      thumbs[1].focus();
      thank();
    });
    return h("form.comment", { onsubmit }, input, h("button.button", t("feedback.send")));
  }

  const explain = button(".small.quiet", "info", t("why"), () => {
    const open = !why.hasChildNodes();
    explain.setAttribute("aria-expanded", open);
    fill(why, open && whyPanel(answer)).scrollIntoView({ block: "nearest" });
  });
  explain.setAttribute("aria-expanded", "false");
  const copy =
    navigator.clipboard &&
    iconButton(
      "copy",
      t("copy"),
      action(() => copyAnswer(answer)),
    );
  return [h(".answer-actions", thumbs, copy, explain), comment, why];
}

async function copyAnswer({ answer, evidence }) {
  const cited = evidence.filter(({ n }) => answer.includes(`[${n}]`));
  await navigator.clipboard.writeText(
    [answer, ...cited.map(({ n, source }) => `[${n}] ${sourceLabel(source)}`)].join("\n"),
  );
  toast(t("copied"));
}
