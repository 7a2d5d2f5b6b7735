// An experiment: the learner guesses, runs it, and only then reads the explanation.
import { live } from "lit/directives/live.js";
import { html, nothing, type TemplateResult } from "lit/html.js";
import { renderButton } from "../../../components/buttons.ts";
import { renderError, renderProgress } from "../../../components/feedback.ts";
import { renderFieldControl } from "../../../components/field_control.ts";
import { scrollIntoView } from "../../../components/scroll_into_view.ts";
import { formatExactNumber, formatList } from "../../../lib/i18n/format.ts";
import type { StoredOutcome } from "../../../lib/storage/schemas/progress.ts";
import type { ChapterDescription, FieldDescription } from "../../../lib/worker/api.generated.ts";
import { t } from "../messages/index.ts";
import {
  type Experiment,
  experimentDownloadProgress,
  getExperiment,
  stopExperiment,
} from "../state/experiments.ts";
import { gradeGuess } from "../state/outcome.ts";
import { renderBlocks } from "./blocks.ts";
import type { FenceTexts } from "./fence_texts.ts";
import { type Fence, renderInlineMarkdown } from "./markdown.ts";

/** In percent. Chance level is 10% for ten classes; the rest allows for unequal class sizes. */
const MAX_CHANCE_ACCURACY = 12;

function getSettingValue(experiment: Experiment, field: FieldDescription) {
  return experiment.progress.settings?.[field.name] ?? field.default;
}

/**
 * Formats a setting as a placeholder value. An integer stays a number, so that it selects plural
 * forms. Any other value becomes a string, so that it is not rounded.
 */
function formatSetting(experiment: Experiment, field: FieldDescription): string | number {
  const value = getSettingValue(experiment, field);
  if (Array.isArray(value)) return value.join(", ");
  if (field.kind === "integer" && /^\s*\d+\s*$/.test(String(value))) return Number(value);
  return typeof value === "number" ? formatExactNumber(value) : String(value);
}

function formatScore(name: string, percent: number | null | undefined): string {
  if (typeof percent !== "number") return t("experiment.score_diverged", { name });
  const key = percent < MAX_CHANCE_ACCURACY ? "experiment.score_chance" : "experiment.score";
  return t(key, { name, percent });
}

function renderAnswer({ answers, guess }: StoredOutcome, texts: FenceTexts): TemplateResult {
  const answer = formatList(answers.map((key) => texts.formatText(key)));
  const judgement =
    guess &&
    t(`experiment.guess_${gradeGuess(guess, answers)}`, { guess: texts.formatText(guess) });
  return html`<p>
    <b>${t(answers.length > 1 ? "experiment.tie" : "experiment.answer", { answer })}</b>
    ${judgement}
  </p>`;
}

function renderParts({ parts, values }: StoredOutcome, texts: FenceTexts): TemplateResult {
  const items = Object.entries(parts).map(([key, held]) => {
    const status = t(`experiment.part_${held ?? "untested"}`);
    return html`<li><i>${status}</i> ${texts.formatText(key, values)}</li>`;
  });
  return html`<ul class="small">${items}</ul>`;
}

function renderOutcome(outcome: StoredOutcome, texts: FenceTexts, isNew: boolean): TemplateResult {
  const { holds } = outcome;
  const scores = outcome.scores.map(
    ([network, percent]) => html`<li>${formatScore(texts.formatText(network), percent)}</li>`,
  );
  const warning = t(holds === false ? "experiment.claim_failed" : "experiment.claim_untested");
  return html`<div
    class="message stack ${holds ? "" : "warning"}"
    role="status"
    data-testid="lesson-result"
    data-holds=${Boolean(holds)}
    ${scrollIntoView(isNew)}
  >
    ${outcome.answers.length ? renderAnswer(outcome, texts) : nothing}
    ${scores.length ? html`<ul>${scores}</ul>` : nothing}
    ${holds ? nothing : html`<p>${warning}</p>`}
    <p>${renderInlineMarkdown(texts.formatText("why"))}</p>
    ${renderParts(outcome, texts)}
  </div>`;
}

function renderSettings(
  experiment: Experiment,
  fields: readonly FieldDescription[],
  texts: FenceTexts,
): TemplateResult {
  const controls = fields.map((field) =>
    renderFieldControl(
      field,
      getSettingValue(experiment, field),
      (value) => experiment.changeSetting(field.name, value),
      {
        testIdPrefix: "lesson",
        label: texts.formatText(field.name),
        error: experiment.error.value,
      },
    ),
  );
  return html`<details>
    <summary>${t("experiment.settings")}</summary>
    <div class="fields">${controls}</div>
  </details>`;
}

function renderRunControls(experiment: Experiment): TemplateResult {
  const runButton = renderButton(t("experiment.run"), () => experiment.run(), {
    testId: "lesson-run",
    className: "primary",
    disabled: experiment.isRunning,
  });
  const runningControls = [
    renderButton(t("experiment.stop"), stopExperiment, { testId: "lesson-stop" }),
    renderProgress(t("experiment.running"), experimentDownloadProgress.value),
  ];
  return html`<div class="row">${runButton}${experiment.isRunning ? runningControls : nothing}</div>`;
}

function renderResults(experiment: Experiment, texts: FenceTexts): TemplateResult {
  const { blocks, outcome, isRunning } = experiment;
  const earlierRunNote = html`<p class="note" data-testid="lesson-previous">
    ${t("experiment.earlier_run")}
  </p>`;
  const measurements = html`<div ${scrollIntoView(isRunning)}>
    ${renderBlocks(blocks, { texts })}
  </div>`;
  return html`
    ${experiment.showsEarlierRun ? earlierRunNote : nothing}
    ${blocks.length ? measurements : nothing}
    ${outcome ? renderOutcome(outcome, texts, blocks.length > 0) : nothing}`;
}

export function renderExperiment(chapter: ChapterDescription, fence: Fence): TemplateResult {
  const { fields, guesses } = chapter.experiments[fence.name];
  const experiment = getExperiment(chapter.name, fence.name);
  const { guess: selectedGuess, isDone } = experiment.progress;
  const settings = fields.map((field) => [field.name, formatSetting(experiment, field)]);
  const texts = fence.texts.bindValues(Object.fromEntries(settings));
  const renderGuess = (guess: string) => html`<label class="checkbox">
    <input
      type="radio"
      name=${fence.name}
      .checked=${live(guess === selectedGuess)}
      @change=${() => experiment.selectGuess(guess)}
    />${texts.formatText(guess)}
  </label>`;
  return html`<div class="task stack" data-testid="experiment" data-name=${fence.name}>
    <p class="task-heading">${t("experiment.heading")}</p>
    <fieldset>
      <legend>${renderInlineMarkdown(texts.formatText("question"))}</legend>
      ${guesses.map(renderGuess)}
    </fieldset>
    ${isDone ? renderSettings(experiment, fields, texts) : nothing}
    ${renderRunControls(experiment)}
    ${renderError(experiment.error.value)}
    ${renderResults(experiment, texts)}
  </div>`;
}
