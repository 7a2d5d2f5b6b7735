// The cost chart and the accuracy chart of a run.
import { signal } from "@preact/signals-core";
import { html, type TemplateResult } from "lit/html.js";
import { renderChart } from "../../../components/chart/chart.ts";
import type { ChartSpec } from "../../../components/chart/spec.ts";
import { renderTooltip } from "../../../components/feedback.ts";
import { renderCheckbox } from "../../../components/inputs.ts";
import type { RunReport } from "../../../lib/worker/api.generated.ts";
import exampleRun from "../example_run.json" with { type: "json" };
import { t } from "../messages/index.ts";
import { createScrubber } from "./replay_bar.ts";

type ChartedMetric = keyof typeof exampleRun.history;

/** The part of a report that the charts show. */
interface ChartedRun {
  settings: { epochs: number };
  history: Record<ChartedMetric, { epochs: ArrayLike<number>; values: ArrayLike<number> }>;
}

const TRAINING_COLOR_INDEX = 0;
const VALIDATION_COLOR_INDEX = 1;

const usesLogScale = signal(false);

function createSeries({ history }: ChartedRun, metric: ChartedMetric) {
  const { epochs, values } = history[metric];
  const colorIndex = metric.startsWith("validation")
    ? VALIDATION_COLOR_INDEX
    : TRAINING_COLOR_INDEX;
  const isFaint = metric === "batch_cost";
  return { label: t(`series.${metric}`), xs: epochs, ys: values, colorIndex, isFaint };
}

function getCostChartSpec(run: ChartedRun): ChartSpec {
  const metrics = ["batch_cost", "epoch_cost", "validation_cost"] as const;
  return {
    testId: "chart",
    title: t("charts.cost_title"),
    xLabel: t("charts.epoch"),
    yLabel: t("charts.cost"),
    yScale: usesLogScale.value ? "log" : "linear",
    xMax: run.settings.epochs,
    series: metrics.map((metric) => createSeries(run, metric)),
  };
}

function getAccuracyChartSpec(run: ChartedRun): ChartSpec {
  const metrics = ["training_accuracy", "validation_accuracy"] as const;
  return {
    testId: "accuracy-chart",
    title: t("charts.accuracy_title"),
    xLabel: t("charts.epoch"),
    yLabel: t("charts.accuracy"),
    yScale: "percent",
    xMax: run.settings.epochs,
    series: metrics.map((metric) => createSeries(run, metric)),
  };
}

export function renderLogScaleCheckbox(): TemplateResult {
  return renderCheckbox(t("charts.log_scale"), usesLogScale.value, (isChecked) => {
    usesLogScale.value = isChecked;
  });
}

/** Without a `report`, the charts show a recorded run, which the caller must label as such. */
export function renderRunCharts(report: RunReport | undefined): TemplateResult {
  const run = report ?? exampleRun;
  const scrubber = report && createScrubber(report);
  return html`
    <div class="has-tooltip run-charts ${report ? "" : "example"}" tabindex="0">
      ${renderChart({ ...getCostChartSpec(run), xLabel: "", scrubber })}
      ${renderChart({ ...getAccuracyChartSpec(run), scrubber })}
      ${renderTooltip(t("help.charts"))}
    </div>`;
}
