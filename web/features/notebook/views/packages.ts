// Consent and progress for package downloads, before a run and after a failed import.
import { html, nothing, type TemplateResult } from "lit/html.js";
import { renderButton } from "../../../components/buttons.ts";
import {
  type DownloadProgress,
  renderError,
  renderProgress,
} from "../../../components/feedback.ts";
import { scrollIntoView } from "../../../components/scroll_into_view.ts";
import type { ErrorInfo } from "../../../lib/errors.ts";
import { formatList, formatNumber } from "../../../lib/i18n/format.ts";
import { t } from "../messages/packages/index.ts";
import type { PackageEntry } from "../state/package_catalog.ts";
import {
  acceptOffer,
  checkPromptSize,
  findOfferedPackage,
  getOfferState,
  type PackagePrompt,
  packageActivity,
  packagePrompt,
} from "../state/packages.ts";

function formatMegabytes(byteCount: number): string {
  return formatNumber(byteCount / 1e6, 2);
}

function renderDownloadProgress(progress: DownloadProgress): TemplateResult {
  const label = t("downloading", { megabytes: formatMegabytes(progress.loaded) });
  return renderProgress(label, progress.loaded < progress.total ? progress : undefined);
}

function renderSourceNote(entries: readonly PackageEntry[]): TemplateResult {
  const host = formatList([...new Set(entries.map(({ url }) => url.host))]);
  return html`<p class="note">${t("source", { host })}</p>`;
}

function renderSize(size: number | undefined): TemplateResult | string {
  if (size === undefined) {
    const options = { className: "small", testId: "package-size" };
    return renderButton(t("size.check"), checkPromptSize, options);
  }
  return size ? t("size", { megabytes: formatMegabytes(size) }) : t("size.unknown");
}

function renderDownloadList({ names, downloads, size }: PackagePrompt): TemplateResult {
  const files = formatList(downloads.map(({ name, version }) => `${name} ${version}`));
  return html`
    <p>${t("needed", { names: formatList(names) })} ${t("files", { files })} ${renderSize(size)}</p>
    ${renderSourceNote(downloads)}`;
}

function renderQuestion(prompt: PackagePrompt): TemplateResult {
  const { downloads, unavailable, error, answer } = prompt;
  const unavailableText = t("unavailable", { names: formatList(unavailable) });
  const downloadOptions = { className: "primary", testId: "package-download" };
  const downloadButton = renderButton(t("download"), () => answer("download"), downloadOptions);
  return html`<div
    class="stack"
    role="group"
    aria-label=${t("label")}
    data-testid="package-prompt"
    ${scrollIntoView(answer)}
  >
    ${unavailable.length ? html`<p class="message warning" role="alert">${unavailableText}</p>` : nothing}
    ${downloads.length ? renderDownloadList(prompt) : nothing}
    ${renderError(error)}
    <div class="row">
      ${downloads.length ? downloadButton : nothing}
      ${renderButton(t("run_anyway"), () => answer("run_anyway"), { testId: "package-skip" })}
      ${renderButton(t("cancel"), () => answer("cancel"), { testId: "package-cancel" })}
    </div>
  </div>`;
}

/** The question or the progress that the current run waits for. */
export function renderPackagePrompt(): TemplateResult | typeof nothing {
  if (packagePrompt.value) return renderQuestion(packagePrompt.value);
  const activity = packageActivity.value;
  if (!activity) return nothing;
  if (activity.kind === "downloading") return renderDownloadProgress(activity.progress);
  return renderProgress(t("installing", { name: activity.name }));
}

/** Offers the package that would prevent the error or note `hint`, if there is one. */
export function renderPackageOffer(hint: ErrorInfo | undefined): TemplateResult | typeof nothing {
  const entry = hint && findOfferedPackage(hint);
  if (!entry) return nothing;
  const { name } = entry;
  const state = getOfferState(name);
  if (state?.kind === "downloading") return renderDownloadProgress(state.progress);
  if (state?.kind === "ready") {
    return html`<p role="status" data-testid="package-ready">${t("offer.ready", { name })}</p>`;
  }
  const label = name === "matplotlib" ? t("offer.matplotlib") : t("offer", { name });
  return html`
    <div class="row">${renderButton(label, () => acceptOffer(name), { testId: "package-offer" })}</div>
    ${renderSourceNote([entry])}
    ${renderError(state?.error)}`;
}
