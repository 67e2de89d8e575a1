// The progress of an ingest, followed for as long as it is on the page.
import { get } from "../api.js";
import { fill, h } from "../dom.js";
import { t } from "../i18n.js";
import { icon } from "../icons.js";
import { failure } from "../widgets.js";

const POLL_MS = 600;

/** `follow()` resolves when no ingest runs; `onfinish` is called if one did. */
export function ingestProgress(onfinish) {
  const element = h(".stack", { role: "status" });

  async function follow({ started = true } = {}) {
    try {
      let status = await get("ingest");
      while (status.state === "running" && element.isConnected) {
        started = true;
        fill(element, running(status));
        await new Promise((resume) => setTimeout(resume, POLL_MS));
        status = await get("ingest");
      }
      if (status.state === "failed") fill(element, failure(new Error(status.detail ?? t("ingest.failed"))));
      else fill(element, started && h(".notice.good", icon("done"), h("p", t("ingest.done"))), skipped(status.report));
      if (started) onfinish();
    } catch (error) {
      fill(element, failure(error, follow));
    }
  }

  follow({ started: false });
  return { element, follow };
}

const running = ({ file, done, total }) =>
  h(
    ".card.ingest",
    h(".row", h("i.spinner"), h("strong", t("ingest.running")), h("span.muted", file)),
    h("progress", { "aria-label": t("ingest.running"), ...(total ? { value: done, max: total } : {}) }),
  );

const skipped = (report) =>
  (report?.files ?? [])
    .filter(({ status }) => status === "skipped")
    .map(({ file, cause }) => h(".notice.caution", icon("alert"), h("p", t("ingest.skipped", { file, cause }))));
