// The "My drawings" tab: labelling drawings, and training on them.
import { repeat } from "lit/directives/repeat.js";
import { html, nothing, type TemplateResult } from "lit/html.js";
import { renderButton } from "../../../components/buttons.ts";
import { renderError } from "../../../components/feedback.ts";
import { renderImage } from "../../../components/image.ts";
import { renderTable } from "../../../components/table.ts";
import { downloadFile } from "../../../lib/files.ts";
import { formatScore } from "../../../lib/i18n/format.ts";
import { tCommon } from "../../../lib/i18n/translate.ts";
import { runAction } from "../../../lib/notices.ts";
import type { FineTuningScore } from "../../../lib/worker/api.generated.ts";
import { t } from "../messages/index.ts";
import {
  drawingTrainingError,
  fineTuneOnDrawings,
  fineTuningProgress,
  fineTuningScores,
  trainOnDrawings,
} from "../state/drawing_training.ts";
import {
  addLabel,
  availableLabels,
  canUndoDelete,
  deleteDrawing,
  exportDrawings,
  heldOutIdsQuery,
  savedDrawings,
  undoDelete,
} from "../state/drawings.ts";
import type { SavedDrawing } from "../state/serialization.ts";
import { renderLabelButtons } from "./label_buttons.ts";

const MAX_LABEL_LENGTH = 30;

function handleLabelSubmit(event: SubmitEvent): void {
  event.preventDefault();
  const form = event.target as HTMLFormElement;
  const text = String(new FormData(form).get("label"));
  form.reset();
  runAction(() => addLabel(text));
}

async function downloadDrawings(): Promise<void> {
  downloadFile(t("tabs.drawings"), "csv", await exportDrawings());
}

function renderLabelForm(): TemplateResult {
  return html`
    <form class="row" @submit=${handleLabelSubmit}>
      <label class="field inline">
        <span>${t("drawings.new_label")}</span>
        <input
          name="label"
          data-testid="new-label"
          maxlength=${MAX_LABEL_LENGTH}
          autocomplete="off"
          autocapitalize="off"
          placeholder=${t("drawings.label_placeholder")}
        />
      </label>
      <button data-testid="add-label">${t("drawings.add_label")}</button>
    </form>`;
}

function renderActions(): TemplateResult {
  const progress = fineTuningProgress.value;
  const disabled = savedDrawings.value.length === 0 || progress !== undefined;
  const progressBar =
    progress === undefined
      ? nothing
      : html`<progress aria-label=${t("fine_tuning.start")} value=${progress}></progress>`;
  return html`
    <div class="row">
      ${renderButton(t("drawings.train"), trainOnDrawings, {
        testId: "train-drawings",
        className: "primary",
        disabled,
      })}
      ${renderButton(t("fine_tuning.start"), fineTuneOnDrawings, { testId: "fine-tune", disabled })}
      ${renderButton(tCommon("download"), () => runAction(downloadDrawings), {
        testId: "digits-download",
        disabled,
      })}
      ${progressBar}
    </div>`;
}

function renderFineTuningScores(scores: readonly FineTuningScore[]): TemplateResult {
  const headers = [t("fine_tuning.set"), t("fine_tuning.before"), t("fine_tuning.after")];
  const rows = scores.map((score) => [
    t(`fine_tuning.${score.set_name}`),
    formatScore(score.correct_count_before, score.example_count),
    formatScore(score.correct_count_after, score.example_count),
  ]);
  return html`
    <div class="stack" data-testid="tuning-result">
      ${renderTable(t("fine_tuning.scores"), headers, rows)}
      <p class="note" role="status">${t("fine_tuning.done")}</p>
    </div>`;
}

function renderDrawing({ id, image, label }: SavedDrawing, isHeldOut: boolean): TemplateResult {
  const deleteButton = renderButton("×", () => deleteDrawing(id), {
    className: "small",
    ariaLabel: tCommon("delete"),
  });
  return html`
    <figure data-testid="personal-digit" data-held-out=${isHeldOut}>
      ${renderImage(image, tCommon("example_of", { label }))}
      <figcaption>
        ${label} ${deleteButton}
        ${isHeldOut ? html`<span class="chip">${t("drawings.held_out")}</span>` : nothing}
      </figcaption>
    </figure>`;
}

function renderGallery(): TemplateResult {
  const labels = availableLabels.value;
  const heldOutIds = heldOutIdsQuery.value.data;
  const drawings = savedDrawings.value.toSorted(
    (a, b) => labels.indexOf(a.label) - labels.indexOf(b.label),
  );
  return html`
    <div class="gallery tiles">
      ${repeat(
        drawings,
        ({ id }) => id,
        (drawing) => renderDrawing(drawing, heldOutIds?.has(drawing.id) ?? false),
      )}
    </div>`;
}

export function renderDrawingsPanel(): TemplateResult {
  const scores = fineTuningScores.value;
  return html`
    <p>${t("drawings.description")}</p>
    ${renderLabelButtons(availableLabels.value, { testId: "label-as", isCorrection: false })}
    ${renderLabelForm()}
    ${renderActions()}
    ${renderError(drawingTrainingError.value)}
    ${scores ? renderFineTuningScores(scores) : nothing}
    <div class="row space-between">
      <h2>${t("drawings.count", { count: savedDrawings.value.length })}</h2>
      ${renderButton(t("drawings.undo_delete"), undoDelete, {
        testId: "undo-delete",
        className: "small",
        disabled: !canUndoDelete.value,
      })}
    </div>
    <p class="note">${t("drawings.split_rule")}</p>
    ${renderGallery()}`;
}
