// The Gradients panel: each layer's gradient, its history, and the gradient check.
import { html, nothing, type TemplateResult } from "lit/html.js";
import { renderChart } from "../../../components/chart/chart.ts";
import { renderFormula } from "../../../components/formula.ts";
import { renderTable } from "../../../components/table.ts";
import { formatNumber, formatPercent } from "../../../lib/i18n/format.ts";
import { tCommon } from "../../../lib/i18n/translate.ts";
import type {
  GradientCheckReport,
  GradientProbeRow,
  LayerHealthReport,
  MetricSeries,
} from "../../../lib/worker/api.generated.ts";
import { isRunDisplayed } from "../../training/state/networks.ts";
import { runReport } from "../../training/state/run.ts";
import { t } from "../messages/index.ts";
import { gradientCheckQuery, layerHealthQuery } from "../state/gradients.ts";
import { renderQueryResult } from "./query_result.ts";

const CHART_HEIGHT_PX = 220;
/** Enough significant digits to show where two close derivatives differ. */
const DERIVATIVE_DIGIT_COUNT = 7;
const CENTRAL_DIFFERENCE_TEX = String.raw`\frac{\partial C}{\partial w} \approx
  \frac{C(w + \varepsilon) - C(w - \varepsilon)}{2\varepsilon}`;

function renderHistory(inactiveTitle: string): TemplateResult {
  const report = runReport.value;
  if (!report || !isRunDisplayed.value) {
    return html`<p class="note">${t("gradients.no_history")}</p>`;
  }
  const renderLayerChart = (title: string, layers: MetricSeries[], yScale: "log" | "percent") => {
    if (!layers.length) return nothing;
    const chart = renderChart({
      title,
      xLabel: tCommon("chart.epoch"),
      yLabel: "",
      yScale,
      xMax: report.settings.epochs,
      height: CHART_HEIGHT_PX,
      series: layers.map(({ epochs, values }, index) => ({
        label: t("gradients.layer_number", { layer: index + 1 }),
        xs: epochs,
        ys: values,
      })),
    });
    return html`<div class="stack"><h2>${title}</h2>${chart}</div>`;
  };
  return html`<div class="auto-columns">
    ${renderLayerChart(t("gradients.rms"), report.history.gradient_rms, "log")}
    ${renderLayerChart(inactiveTitle, report.history.inactive_fraction, "percent")}
  </div>`;
}

function renderLayerHealth(health: LayerHealthReport): TemplateResult {
  const inactiveTitle = t(health.counts_dead_units ? "gradients.dead" : "gradients.saturated");
  const headers = [t("gradients.layer"), t("gradients.rms"), inactiveTitle];
  const rows = health.layers.map((layer, index) => [
    `${index + 1}: ${layer.layer_name}`,
    layer.gradient_rms,
    layer.inactive_fraction === undefined ? "–" : formatPercent(layer.inactive_fraction),
  ]);
  return html`
    <p class="note">${t("gradients.about", { count: health.example_count })}</p>
    ${renderTable(t("gradients.title"), headers, rows)}
    ${renderHistory(inactiveTitle)}`;
}

function formatProbe(probe: GradientProbeRow): string[] {
  const { layer_number: layer, row, column } = probe;
  return [
    column === 0 ? `b[${layer}] (${row})` : `W[${layer}] (${row}, ${column - 1})`,
    formatNumber(probe.analytic, DERIVATIVE_DIGIT_COUNT),
    formatNumber(probe.numerical, DERIVATIVE_DIGIT_COUNT),
    formatNumber(probe.relative_error, 1),
  ];
}

function renderGradientCheck(check: GradientCheckReport): TemplateResult {
  const verdict = t(check.has_passed ? "gradient_check.passed" : "gradient_check.failed", {
    count: check.probes.length,
  });
  const headers = [
    t("gradient_check.weight"),
    t("gradient_check.analytic"),
    t("gradient_check.numerical"),
    t("gradient_check.relative_error"),
  ];
  return html`
    <p class="note">${t("gradient_check.about", { count: check.example_count })}</p>
    ${renderFormula(CENTRAL_DIFFERENCE_TEX)}
    <p class="message ${check.has_passed ? "" : "error"}" data-testid="check-verdict">
      ${verdict}
    </p>
    <details>
      <summary>${t("gradient_check.show_weights")}</summary>
      ${renderTable(t("gradient_check.title"), headers, check.probes.map(formatProbe))}
    </details>`;
}

export function renderGradientPanel(): TemplateResult {
  const health = layerHealthQuery.value;
  // Without the network's data or layers, both queries fail with the same error.
  const check = health.error
    ? nothing
    : html`<h2>${t("gradient_check.title")}</h2>
        ${renderQueryResult(gradientCheckQuery.value, renderGradientCheck)}`;
  return html`${renderQueryResult(health, renderLayerHealth)}${check}`;
}
