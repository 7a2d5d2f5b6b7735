// The chart, the table and the verdict of the current comparison.
import { html, nothing, type TemplateResult } from "lit/html.js";
import { renderButton } from "../../../components/buttons.ts";
import { renderChart } from "../../../components/chart/chart.ts";
import { renderError } from "../../../components/feedback.ts";
import { scrollIntoView } from "../../../components/scroll_into_view.ts";
import { renderTable } from "../../../components/table.ts";
import { downloadFile } from "../../../lib/files.ts";
import { formatExactNumber, formatNumber, formatPercent } from "../../../lib/i18n/format.ts";
import { tCommon, translateTerm } from "../../../lib/i18n/translate.ts";
import { runAction } from "../../../lib/notices.ts";
import type {
  ComparisonRow,
  ComparisonStatistics,
  ComparisonSummary,
} from "../../../lib/worker/api.generated.ts";
import { call } from "../../../lib/worker/main_worker.ts";
import { t } from "../messages/index.ts";
import { isComparisonRunning, summaryQuery } from "../state/comparison.ts";
import type { Comparison } from "../state/comparison_record.ts";
import { formatRunSummary } from "./run_summary.ts";

const CHART_HEIGHT_PX = 240;

function formatSettingValue(value: unknown): string {
  if (Array.isArray(value)) return value.join("–") || "–";
  return typeof value === "number" ? formatExactNumber(value) : translateTerm(String(value));
}

function formatRowName(settingName: string, { value }: ComparisonRow): string {
  return `${translateTerm(settingName)} ${formatSettingValue(value)}`;
}

function formatAccuracy({ mean, standard_deviation: deviation }: ComparisonStatistics): string {
  const accuracy = formatPercent(mean, 2);
  return deviation === undefined ? accuracy : `${accuracy} ± ${formatNumber(100 * deviation, 2)}`;
}

function renderCurves(settingName: string, rows: ComparisonRow[]): TemplateResult {
  return renderChart({
    title: t("compare.chart"),
    xLabel: tCommon("chart.epoch"),
    yLabel: "",
    yScale: "percent",
    height: CHART_HEIGHT_PX,
    series: rows.map((row) => ({
      label: formatRowName(settingName, row),
      xs: row.statistics?.epochs ?? [],
      ys: row.statistics?.curve_means ?? [],
      bandRadii: row.statistics?.curve_standard_deviations,
    })),
  });
}

function renderSummaryTable(settingName: string, summary: ComparisonSummary): TemplateResult {
  const renderCells = (row: ComparisonRow, index: number) => {
    const { run_count: count, diverged_count: diverged, statistics } = row;
    const name = formatRowName(settingName, row);
    return [
      index === summary.verdict?.best_row_index ? html`<b>${name}</b>` : name,
      statistics ? formatAccuracy(statistics) : "–",
      diverged ? t("compare.diverged", { count, diverged }) : count,
      statistics ? t("compare.seconds", { value: formatNumber(statistics.mean_seconds, 2) }) : "–",
    ];
  };
  const headers = [
    t("compare.value"),
    t("metric.validation_accuracy"),
    t("compare.run_count"),
    t("compare.time"),
  ];
  return renderTable(t("compare.title"), headers, summary.rows.map(renderCells));
}

function renderVerdict(settingName: string, { rows, verdict }: ComparisonSummary): unknown {
  if (!verdict) return nothing;
  const name = formatRowName(settingName, rows[verdict.best_row_index]);
  return html`<p class="message" role="status">${t(`compare.${verdict.lead}_lead`, { name })}</p>`;
}

function renderMethod({ results, datasetId }: Comparison, rows: ComparisonRow[]): TemplateResult {
  const hasDeviations = rows.some((row) => row.statistics?.standard_deviation !== undefined);
  const { settings, layers } = results[0];
  const summary = formatRunSummary({ settings, layers, dataset_id: datasetId });
  return html`<p class="note">
    ${hasDeviations ? t("compare.deviation") : nothing} ${t("compare.first_run", { summary })}
  </p>`;
}

async function downloadResults({ settingName, results }: Comparison): Promise<void> {
  const content = await call("training.comparison_summary.export_comparison", [results]);
  downloadFile(`${t("compare.title")} ${translateTerm(settingName)}`, "csv", content);
}

export function renderComparisonResults(): unknown {
  const { request: comparison, data: summary, error } = summaryQuery.value;
  if (!summary || !comparison?.results.length) return renderError(error);
  const { settingName } = comparison;
  const downloadCsv = () => runAction(() => downloadResults(comparison));
  return html`<div
    class="auto-columns"
    data-testid="comparison"
    data-runs=${comparison.results.length}
    ${scrollIntoView(isComparisonRunning.value)}
  >
    <div class="stack">
      <h2>${t("metric.validation_accuracy")}</h2>
      ${renderCurves(settingName, summary.rows)}
    </div>
    <div class="stack">
      ${renderSummaryTable(settingName, summary)} ${renderVerdict(settingName, summary)}
      ${renderMethod(comparison, summary.rows)}
      <div class="row">
        ${renderButton(t("compare.download"), downloadCsv, {
          testId: "compare-download",
          className: "small",
        })}
      </div>
    </div>
  </div>`;
}
