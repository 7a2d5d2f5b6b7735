import { html, nothing, type TemplateResult } from "lit/html.js";
import { renderButton } from "../../components/buttons.ts";
import { formatEvictionRisk, renderBackupButton } from "../../features/training/views/backup.ts";
import type { ErrorInfo } from "../../lib/errors.ts";
import { formatError, tCommon } from "../../lib/i18n/translate.ts";
import { dismissNotice, notices } from "../../lib/notices.ts";
import { applyUpdate, isUpdateAvailable } from "../../lib/offline/registration.ts";
import { STORAGE_NOTICE_TOPIC } from "../../lib/storage/store.ts";
import { workerError } from "../../lib/worker/main_worker.ts";
import { t } from "../messages/index.ts";
import { dismissEvictionBanner, evictionBannerRisk } from "../state/eviction_banner.ts";
import { canReload } from "../state/reload.ts";

type OptionalTemplate = TemplateResult | typeof nothing;

function renderErrorBanner(error: ErrorInfo, buttons: OptionalTemplate[]): TemplateResult {
  return html`
    <div class="message banner error" role="alert" data-code=${error.code}>
      <p>${formatError(error)}</p>${buttons}
    </div>`;
}

function renderStatusBanner(code: string, text: string, buttons: TemplateResult[]): TemplateResult {
  return html`
    <div class="message banner" role="status" data-code=${code}><p>${text}</p>${buttons}</div>`;
}

function renderWorkerErrorBanner(): OptionalTemplate {
  if (!workerError.value) return nothing;
  const reloadButton = renderButton(tCommon("reload"), () => location.reload());
  return renderErrorBanner(workerError.value, [reloadButton]);
}

function renderNoticeBanner([topic, error]: [string, ErrorInfo]): TemplateResult {
  return renderErrorBanner(error, [
    topic === STORAGE_NOTICE_TOPIC ? renderBackupButton("banner-backup") : nothing,
    renderButton(tCommon("dismiss"), () => dismissNotice(topic)),
  ]);
}

function renderEvictionBanner(): OptionalTemplate {
  const risk = evictionBannerRisk.value;
  if (!risk) return nothing;
  return renderStatusBanner("eviction", formatEvictionRisk(risk), [
    renderBackupButton("banner-backup"),
    renderButton(tCommon("dismiss"), dismissEvictionBanner),
  ]);
}

function renderUpdateBanner(): OptionalTemplate {
  if (!isUpdateAvailable.value) return nothing;
  const updateButton = renderButton(t("update.apply"), () => applyUpdate(canReload), {
    testId: "update",
    disabled: !canReload.value,
  });
  const text = t(canReload.value ? "update.ready" : "update.blocked");
  return renderStatusBanner("update", text, [updateButton]);
}

export function renderBanners(): TemplateResult {
  return html`
    <div class="banners">
      ${renderWorkerErrorBanner()}
      ${[...notices.value].map(renderNoticeBanner)}
      ${renderEvictionBanner()}
      ${renderUpdateBanner()}
    </div>`;
}
