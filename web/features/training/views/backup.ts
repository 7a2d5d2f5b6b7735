import { html, nothing, type TemplateResult } from "lit/html.js";
import { renderButton, renderDeleteButton, renderFileButton } from "../../../components/buttons.ts";
import { renderError, renderProgress } from "../../../components/feedback.ts";
import type { ErrorInfo } from "../../../lib/errors.ts";
import { formatError } from "../../../lib/i18n/translate.ts";
import { deleteRecord, invalidRecords } from "../../../lib/storage/index.ts";
import { type EvictionRisk, evictionRisk } from "../../../lib/storage/persistence.ts";
import { t } from "../messages/backup/index.ts";
import {
  downloadBackup,
  importBackup,
  isBackupBusy,
  restoredRecordCount,
  restoreError,
} from "../state/backup.ts";

export function formatEvictionRisk(risk: EvictionRisk): string {
  return t(`eviction.${risk}`);
}

export function renderBackupButton(testId: string, className = ""): TemplateResult {
  const options = { testId, className, disabled: isBackupBusy.value };
  return renderButton(t("backup.download"), downloadBackup, options);
}

/** A record from a newer release has no Delete button, because that release can still open it. */
function renderInvalidRecord([id, error]: [string, ErrorInfo]): TemplateResult {
  const deleteButton =
    error.code === "damaged_record"
      ? renderDeleteButton(String(error.values?.name), () => deleteRecord(id))
      : nothing;
  return html`
    <li data-testid="invalid-record"><p class="note">${formatError(error)}</p>${deleteButton}</li>`;
}

function renderInvalidRecords(): TemplateResult | typeof nothing {
  if (!invalidRecords.value.size) return nothing;
  return html`<ul class="entries">${[...invalidRecords.value].map(renderInvalidRecord)}</ul>`;
}

function renderRestoreResult(): TemplateResult | typeof nothing {
  const count = restoredRecordCount.value;
  if (count === undefined) return nothing;
  const text = count ? t("backup.restored", { count }) : t("backup.nothing_new");
  return html`<p class="message" role="status">${text}</p>`;
}

export function renderBackupSection(): TemplateResult {
  const risk = evictionRisk.value;
  const restoreButton = renderFileButton(t("backup.restore"), ([file]) => importBackup(file), {
    testId: "backup-input",
  });
  return html`
    ${renderInvalidRecords()}
    <h2>${t("backup.title")}</h2>
    <p class="note">${t("backup.description")} ${risk ? formatEvictionRisk(risk) : nothing}</p>
    <div class="row">
      ${renderBackupButton("backup-download")}
      ${restoreButton}
      ${isBackupBusy.value ? renderProgress(t("backup.busy")) : nothing}
    </div>
    ${renderError(restoreError.value)}
    ${renderRestoreResult()}`;
}
