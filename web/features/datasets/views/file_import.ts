// Choosing files, and reviewing what was read from them.
import { html, nothing, type TemplateResult } from "lit/html.js";
import { renderButton, renderFileButton } from "../../../components/buttons.ts";
import { renderError, renderProgress } from "../../../components/feedback.ts";
import { renderSelect } from "../../../components/inputs.ts";
import type { ErrorInfo, MessageValues } from "../../../lib/errors.ts";
import { formatError } from "../../../lib/i18n/translate.ts";
import { runAction } from "../../../lib/notices.ts";
import type { PreprocessingMode } from "../../../lib/worker/api.generated.ts";
import { t } from "../messages/index.ts";
import {
  acceptImport,
  changePreprocessingMode,
  discardImport,
  importError,
  importUploads,
  isImporting,
  type PendingImport,
  pendingImport,
  retryWithLabelColumn,
} from "../state/file_import.ts";
import { formatDatasetSizes, renderClassPreviews } from "./preview.ts";

const PREPROCESSING_MODES: readonly PreprocessingMode[] = ["ink", "invert", "level", "keep"];

function importSelectedFiles(files: File[]): Promise<void> {
  return importUploads(files.map((data) => ({ name: data.webkitRelativePath || data.name, data })));
}

export function renderDropZone(): TemplateResult {
  return html`
    <div class="dropzone">
      <p>${t("import.description")}</p>
      <div class="row">
        ${renderFileButton(t("import.choose_files"), importSelectedFiles, {
          testId: "data-input",
          className: "primary",
          multiple: true,
        })}
        ${renderFileButton(t("import.choose_directory"), importSelectedFiles, {
          testId: "directory-input",
          selectsDirectory: true,
        })}
      </div>
      <p class="note">${t("import.limits")}</p>
    </div>`;
}

function renderLabelQuestion(values: MessageValues | undefined): TemplateResult {
  const renderChoice = (position: "first" | "last") =>
    renderButton(t(`import.labels_${position}`, values), () => retryWithLabelColumn(position), {
      testId: `label-${position}`,
    });
  return html`
    <div class="message stack">
      <p role="status">${t("import.labels_question", values)}</p>
      <div class="row">${renderChoice("first")}${renderChoice("last")}</div>
    </div>`;
}

function renderCancelButton(): TemplateResult {
  return renderButton(t("import.cancel"), () => runAction(discardImport));
}

function renderWarning(warning: ErrorInfo): TemplateResult {
  return html`<p class="message warning" data-testid="data-note">${formatError(warning)}</p>`;
}

function renderPendingImport({
  fileNames,
  preview,
  mode,
  warnings,
}: PendingImport): TemplateResult {
  const modeOptions = PREPROCESSING_MODES.map((value) => ({
    value,
    label: t(`preprocessing.${value}`),
  }));
  return html`
    <div class="stack" data-testid="data-preview">
      <h2>${fileNames.join(", ")}</h2>
      <p role="status">
        ${formatDatasetSizes(preview.side, preview.classes.length, preview.counts)}
      </p>
      ${warnings.map(renderWarning)}
      ${renderSelect(t("preprocessing.label"), mode, modeOptions, changePreprocessingMode, {
        testId: "prepare",
        className: "inline",
      })}
      <p class="note">${t(`preprocessing.${mode}.description`)}</p>
      <div class="row">
        ${renderButton(t("import.accept"), () => runAction(acceptImport), {
          testId: "data-accept",
          className: "primary",
        })}
        ${renderCancelButton()}
      </div>
      ${renderClassPreviews(preview.classes)}
    </div>`;
}

/** The last import's error or question, then its progress or its result. */
export function renderImportStatus(): TemplateResult {
  const error = importError.value;
  const pending = pendingImport.value;
  const message =
    error?.code === "ambiguous_labels" ? renderLabelQuestion(error.values) : renderError(error);
  if (isImporting.value) {
    return html`<div class="row">${renderProgress(t("import.reading"))}${renderCancelButton()}</div>`;
  }
  return html`${message}${pending ? renderPendingImport(pending) : nothing}`;
}
