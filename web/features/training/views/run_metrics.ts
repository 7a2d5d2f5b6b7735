// The run's accuracies, and its performance details.
import { html, type TemplateResult } from "lit/html.js";
import { renderTooltip } from "../../../components/feedback.ts";
import { formatNumber, formatPercent, MIN_COUNT_FOR_PERCENT } from "../../../lib/i18n/format.ts";
import type { RunReport } from "../../../lib/worker/api.generated.ts";
import { hasWorkerStarted, simdFailure } from "../../../lib/worker/main_worker.ts";
import { t } from "../messages/index.ts";
import { displayedReplayStep } from "../state/networks.ts";
import { isReplayPlaying } from "../state/replay.ts";
import { runState } from "../state/run.ts";

interface MetricText {
  value?: string;
  note?: string;
}

/** During training this is the latest measurement, and otherwise that of the current weights. */
function describeValidationAccuracy(report: RunReport): MetricText {
  const count = report.validation_size;
  if (!count) return { note: t("metric.no_examples") };
  const { epochs, values } = report.history.validation_accuracy;
  const isRunning = runState.value === "running";
  const accuracy = isRunning ? values.at(-1) : report.current_validation?.accuracy;
  const note = isRunning
    ? t("metric.examples_at_epoch", { count, epoch: epochs.at(-1) ?? 0 })
    : t("metric.examples", { count });
  if (accuracy === undefined) return { note };
  const ratio = `${Math.round(count * accuracy)}/${count}`;
  return { value: count < MIN_COUNT_FOR_PERCENT ? ratio : formatPercent(accuracy, 2), note };
}

function describeTestAccuracy(report: RunReport): MetricText {
  const { test_size: count, test_correct_count: correctCount } = report;
  if (!count) return { note: t("metric.no_examples") };
  if (correctCount === undefined) return { note: t("metric.measured_at_end") };
  // Programs read this value, so it has a decimal point in every language.
  const percentage = `${((100 * correctCount) / count).toFixed(2)}%`;
  const value = count < MIN_COUNT_FOR_PERCENT ? `${correctCount}/${count}` : percentage;
  return { value, note: t("metric.examples", { count }) };
}

function describeMetric(split: "validation" | "test", report: RunReport | undefined): MetricText {
  if (!report) return {};
  const isOpeningReplay = isReplayPlaying.value && runState.value === "running";
  if (displayedReplayStep.value !== undefined && !isOpeningReplay) {
    return { note: t("metric.not_measured") };
  }
  return split === "test" ? describeTestAccuracy(report) : describeValidationAccuracy(report);
}

export function renderAccuracies(report: RunReport | undefined): TemplateResult {
  const renderTile = (split: "validation" | "test") => {
    const { value = "", note = "" } = describeMetric(split, report);
    return html`
      <div class="has-tooltip" tabindex="0">
        <dt>${t(`metric.${split}`)}</dt>
        <dd>
          <b data-testid="${split}-accuracy">${value}</b>
          <span class="note">${note}</span>
          ${renderTooltip(t(`help.${split}_accuracy`))}
        </dd>
      </div>`;
  };
  return html`<dl class="run-metrics">${renderTile("validation")}${renderTile("test")}</dl>`;
}

function renderNumpyBackend(): TemplateResult | undefined {
  if (!hasWorkerStarted.value) return undefined;
  const backend = simdFailure.value ? "stock" : "simd";
  return html`<span data-testid="engine" data-path=${backend}>${t(`details.${backend}`)}</span>`;
}

export function renderPerformanceDetails(report: RunReport | undefined): TemplateResult {
  const speed = report?.elapsed_seconds
    ? formatNumber(Math.round(report.example_count / report.elapsed_seconds))
    : "";
  return html`
    <details class="run-details" data-testid="run-details">
      <summary>${t("details.label")}</summary>
      <p class="note" ?hidden=${!speed}>
        <b data-testid="speed">${speed}</b> ${t("details.speed_unit")}
      </p>
      <p class="note">${renderNumpyBackend()}</p>
    </details>`;
}
