// An exercise: its task, an editor, hints that are revealed one by one, and then the solution.
import { html, nothing, type TemplateResult } from "lit/html.js";
import { renderButton } from "../../../components/buttons.ts";
import { renderChart } from "../../../components/chart/chart.ts";
import { scrollIntoView } from "../../../components/scroll_into_view.ts";
import { downloadFile } from "../../../lib/files.ts";
import { runAction } from "../../../lib/notices.ts";
import { getHref } from "../../../lib/router.ts";
import { getPrintedText } from "../../notebook/state/output.ts";
import { getSource, isProgramSaved, replaceSource } from "../../notebook/state/programs.ts";
import { getExecution, preloadSandbox, runnerStatus } from "../../notebook/state/runner.ts";
import { renderExecution } from "../../notebook/views/execution.ts";
import {
  renderProgramEditor,
  renderRunButtons,
  renderVersionSelect,
  renderWithEditor,
} from "../../notebook/views/program_editor.ts";
import { renderReader } from "../../recognition/views/reader.ts";
import { t } from "../messages/index.ts";
import {
  assembleProgram,
  checkExercise,
  type Exercise,
  type ExercisePart,
  hasUnsolvedParts,
  revealNextHint,
} from "../state/exercises.ts";
import { getProgress } from "../state/progress.ts";
import type { FenceTexts } from "./fence_texts.ts";
import { renderInlineMarkdown, renderListing } from "./markdown.ts";
import { formatVerdict } from "./verdict.ts";

/** Matches a line that the assembled program prints, such as "epoch 2  cost 0.31". */
const EPOCH_LINE_PATTERN = /epoch (\d+)\s+cost ([\d.]+)/g;
const COST_CHART_HEIGHT = 170; // CSS pixels

/** A verdict applies to the source that was run, so it disappears after an edit. */
function renderVerdict(exercise: Exercise, texts: FenceTexts): TemplateResult | typeof nothing {
  const execution = getExecution(exercise.name);
  if (!execution?.result?.verdict || execution.source !== getSource(exercise)) return nothing;
  const { code, values } = execution.result.verdict;
  const hasPassed = code === "passed";
  const key = hasPassed && hasUnsolvedParts(exercise) ? "passed_with_solutions" : code;
  return html`<p
    class="message ${hasPassed ? "" : "warning"}"
    role="status"
    data-testid="verdict"
    data-code=${code}
    ${scrollIntoView(execution.id)}
  >${formatVerdict(key, values, texts)}</p>`;
}

/** Plots the costs that the program has printed so far. */
function renderCostChart({ name }: Exercise): TemplateResult | typeof nothing {
  const output = getExecution(name)?.output ?? [];
  const printedText = getPrintedText(output);
  const matches = [...printedText.matchAll(EPOCH_LINE_PATTERN)];
  if (!matches.length) return nothing;
  const label = t("exercise.validation_cost");
  const xs = matches.map(([, epoch]) => Number(epoch));
  const ys = matches.map(([, , cost]) => Number(cost));
  const chart = renderChart({
    testId: "live-chart",
    title: label,
    xLabel: t("label.epoch"),
    yLabel: "",
    series: [{ label, xs, ys }],
    height: COST_CHART_HEIGHT,
  });
  return html`<div ${scrollIntoView(runnerStatus.value === "running")}>${chart}</div>`;
}

function renderPart({ name, chapter, answer }: ExercisePart): TemplateResult {
  return answer
    ? html`<li class="chip">✓ ${name}</li>`
    : html`<li class="chip warning"><a href=${getHref("learn", chapter)}>${name}</a></li>`;
}

function renderAssembly(exercise: Exercise): TemplateResult {
  const joinButton = renderButton(
    t("exercise.join"),
    () => runAction(() => assembleProgram(exercise)),
    {
      testId: "join",
      className: isProgramSaved(exercise.name) ? "" : "primary",
    },
  );
  const unsolvedNote = html`<p class="note">${t("exercise.unsolved_parts")}</p>`;
  return html`
    <ul class="row">${exercise.parts.map(renderPart)}</ul>
    ${hasUnsolvedParts(exercise) ? unsolvedNote : nothing}
    <div class="row">${joinButton}</div>`;
}

/** The program and MNIST's training files, with which it runs on any computer. */
function renderDownloads(exercise: Exercise): TemplateResult {
  const downloadProgram = () =>
    downloadFile(exercise.name.replace(/\.py$/, ""), "py", getSource(exercise));
  const label = t("exercise.download", { name: exercise.name });
  const dataLinks = Object.entries(SITE.assets)
    .filter(([name]) => name.startsWith("train-"))
    .map(
      ([name, { file }]) =>
        html`<a class="note" href="assets/${file}" download=${name}>${name}</a>`,
    );
  return html`<div class="row">
    ${renderButton(label, downloadProgram, { testId: "program-download" })}${dataLinks}
  </div>`;
}

function countRevealedHints({ chapter, name }: Exercise): number {
  return getProgress(chapter, name).hints ?? 0;
}

function renderHelpButtons(exercise: Exercise, hintCount: number): TemplateResult {
  const revealedCount = countRevealedHints(exercise);
  const label =
    revealedCount < hintCount
      ? t("exercise.hint", { number: revealedCount + 1, count: hintCount })
      : t("exercise.solution");
  const hintButton = renderButton(label, () => revealNextHint(exercise), { testId: "hint" });
  return html`
    ${renderButton(t("label.reset"), () => replaceSource(exercise, exercise.starter))}
    ${revealedCount <= hintCount ? hintButton : nothing}`;
}

function renderHints(exercise: Exercise, hints: readonly string[]): TemplateResult[] {
  const revealedCount = countRevealedHints(exercise);
  const templates = hints
    .slice(0, revealedCount)
    .map(
      (hint) => html`<p class="hint" data-testid="revealed-hint">${renderInlineMarkdown(hint)}</p>`,
    );
  if (revealedCount > hints.length) {
    const lastFunction = exercise.solution.slice(exercise.solution.lastIndexOf("def "));
    const listing = renderListing(t("exercise.solution"), lastFunction);
    templates.push(html`<div data-testid="solution">${listing}</div>`);
  }
  return templates;
}

/** The canvas, once a network of the exercise's program has been selected to read it. */
function renderNetworkReader({ name }: Exercise): TemplateResult | typeof nothing {
  const execution = getExecution(name);
  if (!execution || !Object.keys(execution.scores).length) return nothing;
  return html`<div ${scrollIntoView(execution.id)}>${renderReader()}</div>`;
}

function renderWorkspace(exercise: Exercise, texts: FenceTexts): TemplateResult {
  const isAssembled = exercise.parts.length > 0;
  const hints = texts.getAll("hint");
  const runCheck = () => checkExercise(exercise);
  return html`
    <div class="stack" @focusin=${preloadSandbox}>${renderProgramEditor(exercise, runCheck)}</div>
    <div class="row">
      ${renderRunButtons(t(isAssembled ? "exercise.run" : "exercise.check"), runCheck)}
      ${isAssembled ? nothing : renderHelpButtons(exercise, hints.length)}
    </div>
    ${renderVersionSelect(exercise)}
    ${isAssembled ? renderCostChart(exercise) : nothing}
    ${renderExecution(exercise, renderVerdict(exercise, texts))}
    ${renderHints(exercise, hints)}
    ${renderNetworkReader(exercise)}
    ${isAssembled ? renderDownloads(exercise) : nothing}`;
}

export function renderExercise(exercise: Exercise, texts: FenceTexts): TemplateResult {
  const isAssembled = exercise.parts.length > 0;
  const hasSource = !isAssembled || isProgramSaved(exercise.name);
  const { isDone } = getProgress(exercise.chapter, exercise.name);
  return html`<div class="task stack" data-testid="exercise" data-name=${exercise.name}>
    <p class="task-heading">${t("exercise.heading")} ${isDone ? "✓" : ""}</p>
    ${texts.getAll("task").map((task) => html`<p>${renderInlineMarkdown(task)}</p>`)}
    ${isAssembled ? renderAssembly(exercise) : nothing}
    ${hasSource ? renderWithEditor(() => renderWorkspace(exercise, texts)) : nothing}
  </div>`;
}
