// What Start trains, and the open run's progress, charts and metrics.
import { html, nothing, type TemplateResult } from "lit/html.js";
import { renderButton } from "../../../components/buttons.ts";
import { renderProgress, renderUnsavedBadge } from "../../../components/feedback.ts";
import { formatNumber } from "../../../lib/i18n/format.ts";
import { isUnsaved } from "../../../lib/storage/index.ts";
import type { RunReport } from "../../../lib/worker/api.generated.ts";
import { downloadProgress } from "../../../lib/worker/main_worker.ts";
import { t } from "../messages/index.ts";
import { isDisplayedNetworkEditable, isRunDisplayed, selectRunNetwork } from "../state/networks.ts";
import { isRunRecordDeleted } from "../state/open_run.ts";
import { isRunBusy, runId, runName, runReport, runState, saveRun } from "../state/run.ts";
import { configuration, showDraftNetwork } from "../state/workspace.ts";
import { renderReplayBar } from "./replay_bar.ts";
import { renderLogScaleCheckbox, renderRunCharts } from "./run_charts.ts";
import { renderAccuracies, renderPerformanceDetails } from "./run_metrics.ts";
import {
  describeNextRun,
  formatDatasetName,
  formatLayers,
  formatRunSummary,
} from "./run_summary.ts";

/** Longer durations are shown in minutes. */
const MAX_DURATION_IN_SECONDS = 90;

function formatDuration(seconds: number): string {
  return seconds < MAX_DURATION_IN_SECONDS
    ? t("duration.seconds", { value: formatNumber(seconds, 2) })
    : t("duration.minutes", { value: Math.round(seconds / 60) });
}

/** Says what Start trains, unless that is the architecture of the displayed run. */
function renderNextRun(): TemplateResult | typeof nothing {
  const current = configuration.value;
  const isEditable = isDisplayedNetworkEditable.value;
  if (!current || (isRunDisplayed.value && isEditable)) return nothing;
  const nextRun = describeNextRun(current);
  const values = { layers: formatLayers(nextRun), dataset: formatDatasetName(nextRun) };
  const showButton = renderButton(t("next_run.show"), showDraftNetwork, {
    testId: "show-draft",
    className: "small",
  });
  return html`
    <div class="next-run">
      <p data-testid="next-run">${t("next_run.summary", values)}</p>
      ${isEditable ? nothing : showButton}
    </div>`;
}

function renderRunTitle(report: RunReport): TemplateResult {
  const storageStatus =
    isRunRecordDeleted.value && !isRunBusy.value
      ? renderButton(t("run.save_again"), saveRun, {
          testId: "save-again",
          className: "small warn",
        })
      : renderUnsavedBadge(isUnsaved(runId.value ?? ""));
  return html`
    <p class="run-title">
      <b data-testid="run-name">${runName.value}</b>
      ${storageStatus}
      <span class="note" data-testid="run-settings">${formatRunSummary(report)}</span>
    </p>`;
}

function formatRunStatus(report: RunReport): string {
  const { epoch, example_count: exampleCount, elapsed_seconds: elapsedSeconds } = report;
  if (report.best_epoch && report.best_epoch < epoch) {
    return t("run.stopped_early", { epoch, bestEpoch: report.best_epoch });
  }
  const remainingCount = report.total_example_count - exampleCount;
  return t(`run.${runState.value === "running" ? "running" : report.state}`, {
    epoch: Math.min(Math.floor(epoch) + 1, report.settings.epochs),
    epochCount: report.settings.epochs,
    step: report.step_count,
    remaining: exampleCount
      ? formatDuration((elapsedSeconds * remainingCount) / exampleCount)
      : "…",
    elapsed: formatDuration(elapsedSeconds),
  });
}

function renderRunProgress(report: RunReport | undefined): TemplateResult | typeof nothing {
  if (runState.value === "loading")
    return renderProgress(t("run.preparing"), downloadProgress.value);
  if (!report) return nothing;
  const total = report.total_example_count;
  return html`
    <label class="loading">
      <progress value=${report.state === "done" ? total : report.example_count} max=${total}></progress>
      ${formatRunStatus(report)}
    </label>`;
}

export function renderRunMonitor(): TemplateResult {
  const report = runReport.value;
  const isInactive = report !== undefined && !isRunDisplayed.value;
  const showRunButton = renderButton(t("run.show_network"), selectRunNetwork, {
    testId: "try-mine",
    className: "small",
  });
  const exampleCaption = html`
    <p class="note example-caption" data-testid="example-run">${t("charts.example")}</p>`;
  return html`
    <div
      class="stack run-monitor ${isInactive ? "inactive" : ""}"
      data-testid="run"
      data-state=${runState.value}
      data-examples=${report?.example_count ?? 0}
    >
      ${renderNextRun()}
      ${report ? renderRunTitle(report) : nothing}
      <div class="row run-status">
        ${renderRunProgress(report)}
        ${isInactive ? showRunButton : nothing}
        ${report ? renderLogScaleCheckbox() : exampleCaption}
      </div>
      ${renderRunCharts(report)}
      <div ?hidden=${!report}>${renderReplayBar()}</div>
      <div ?hidden=${!report}>${renderAccuracies(report)}</div>
      ${renderPerformanceDetails(report)}
    </div>`;
}
