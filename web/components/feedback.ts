// Errors, progress and hints.
import { html, nothing, type TemplateResult } from "lit/html.js";
import type { ErrorInfo } from "../lib/errors.ts";
import { formatNumber } from "../lib/i18n/format.ts";
import { formatError, tCommon } from "../lib/i18n/translate.ts";
import { scrollIntoView } from "./scroll_into_view.ts";

/** Counted in bytes. */
export interface DownloadProgress {
  loaded: number;
  total: number;
}

export function renderError(error: ErrorInfo | undefined): TemplateResult | typeof nothing {
  if (!error) return nothing;
  return html`<p
    class="message error"
    role="alert"
    ${scrollIntoView(error.code)}
  >${formatError(error)}</p>`;
}

/** A progress bar. It shows megabytes during a `download`, and `label` otherwise. */
export function renderProgress(label: string, download?: DownloadProgress): TemplateResult {
  const formatMegabytes = (byteCount: number) => formatNumber(byteCount / 1e6, 2);
  const text =
    download && download.loaded < download.total
      ? tCommon("downloading", {
          loaded: formatMegabytes(download.loaded),
          total: formatMegabytes(download.total),
        })
      : label;
  return html`<label class="loading">
    <progress value=${download?.loaded ?? nothing} max=${download?.total ?? 1}></progress>${text}
  </label>`;
}

/** Renders `text` as a tooltip, visible while the enclosing `.has-tooltip` has the focus. */
export function renderTooltip(text: string): TemplateResult {
  return html`<span class="tooltip" data-testid="tip">${text}</span>`;
}

/** Marks a record that could not be written to storage. */
export function renderUnsavedBadge(isUnsaved: boolean): TemplateResult | typeof nothing {
  return isUnsaved ? html`<span class="chip warning">${tCommon("unsaved")}</span>` : nothing;
}
