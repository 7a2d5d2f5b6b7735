// The list of data sets, and a preview of the selected one.
import { html, nothing, type TemplateResult } from "lit/html.js";
import { renderButton, renderDeleteButton } from "../../../components/buttons.ts";
import { renderUnsavedBadge } from "../../../components/feedback.ts";
import { tCommon } from "../../../lib/i18n/translate.ts";
import { runAction } from "../../../lib/notices.ts";
import { isUnsaved } from "../../../lib/storage/index.ts";
import { selectedDatasetId } from "../../training/state/workspace.ts";
import { t } from "../messages/index.ts";
import { downloadDataset, getDatasetName, MNIST_ID } from "../state/datasets.ts";
import { hasPendingImport } from "../state/file_import.ts";
import {
  countDependentRuns,
  deleteDataset,
  listedDatasets,
  previewQuery,
  selectDataset,
} from "../state/selection.ts";
import type { DatasetInfo } from "../state/serialization.ts";
import { formatDatasetSizes, renderClassPreviews } from "./preview.ts";

function renderEntry(id: string, description: string, otherButtons: unknown): TemplateResult {
  const isSelected = selectedDatasetId.value === id;
  const selectButton = renderButton(
    isSelected ? t("list.in_use") : tCommon("use"),
    () => runAction(() => selectDataset(id)),
    { className: "small", disabled: isSelected },
  );
  return html`
    <li data-testid="saved-data">
      <div>
        <p>${getDatasetName(id)} ${renderUnsavedBadge(isUnsaved(id))}</p>
        <p class="note">${description}</p>
      </div>
      <div class="row compact">${selectButton}${otherButtons}</div>
    </li>`;
}

function renderUserEntry({ id, name, side, classCount, counts }: DatasetInfo): TemplateResult {
  const runCount = countDependentRuns(id);
  const sizes = formatDatasetSizes(side, classCount, counts);
  const downloadButton = renderButton(
    tCommon("download"),
    () => runAction(() => downloadDataset(id, selectedDatasetId.peek())),
    { testId: "data-download", className: "small" },
  );
  if (runCount > 0) {
    const description = `${sizes} ${t("list.dependent_runs", { count: runCount })}`;
    return renderEntry(id, description, downloadButton);
  }
  return renderEntry(id, sizes, [
    downloadButton,
    renderDeleteButton(name, () => deleteDataset(id)),
  ]);
}

function renderSelectedPreview(): TemplateResult | typeof nothing {
  const { request: id, data: preview } = previewQuery.value;
  if (!preview || id !== selectedDatasetId.value) return nothing;
  return html`
    <h2>${t("preview.title", { name: getDatasetName(id) })}</h2>
    ${renderClassPreviews(preview.classes)}`;
}

export function renderDatasetList(): TemplateResult {
  return html`
    <h2>${t("tabs.sets")}</h2>
    <ul class="entries">
      ${renderEntry(MNIST_ID, t("list.mnist"), nothing)}${listedDatasets.value.map(renderUserEntry)}
    </ul>
    ${hasPendingImport.value ? nothing : renderSelectedPreview()}`;
}
