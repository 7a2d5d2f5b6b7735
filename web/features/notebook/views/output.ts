// A program's printed text, with its figures in between.
import { guard } from "lit/directives/guard.js";
import { html, nothing, type TemplateResult } from "lit/html.js";
import { renderChart } from "../../../components/chart/chart.ts";
import { renderScrollArea } from "../../../components/table.ts";
import { language } from "../../../lib/i18n/language.ts";
import { formatError } from "../../../lib/i18n/translate.ts";
import type { CostChartData, ResultItem } from "../../../lib/worker/api.generated.ts";
import { t } from "../messages/index.ts";
import type { ErrorItem, OutputItem } from "../state/output.ts";
import { renderPackageOffer } from "./packages.ts";
import { renderFigure } from "./plot.ts";

/** In CSS pixels. */
const COST_CHART_HEIGHT = 170;

function renderCostChart({
  epochs,
  costs,
  epoch_count: epochCount,
}: CostChartData): TemplateResult {
  const chart = renderChart({
    title: t("output.cost"),
    xLabel: t("output.epoch"),
    yLabel: t("output.cost"),
    series: [{ label: t("output.batch_cost"), xs: epochs, ys: costs }],
    xMax: epochCount,
    height: COST_CHART_HEIGHT,
  });
  return html`<div data-testid="live-chart">${chart}</div>`;
}

export function renderErrorItem({ traceback, hint }: ErrorItem): TemplateResult {
  const hintText = hint ? formatError(hint) : "";
  if (!traceback) return html`<p class="message error" role="alert">${hintText}</p>`;
  const text = html`<pre>${traceback}</pre>`;
  const listing = renderScrollArea(t("output.error"), text, "message error");
  // In English, a `DigitlabError` is its own hint, and the traceback already ends with it.
  const hintNote = traceback.includes(hintText)
    ? nothing
    : html`<p class="message warning" data-testid="code-advice">${hintText}</p>`;
  return html`<div class="traceback" role="alert" data-testid="traceback">${listing}</div>
    ${hintNote}
    ${renderPackageOffer(hint)}`;
}

function renderResult({ data }: ResultItem, textTestId: string | typeof nothing): TemplateResult {
  const text = data["text/plain"];
  return data["image/png"]
    ? html`<img src="data:image/png;base64,${data["image/png"]}" alt=${text} />`
    : html`<pre data-testid=${textTestId}>${text}</pre>`;
}

function renderItem(item: OutputItem, textTestId: string | typeof nothing): TemplateResult {
  switch (item.kind) {
    case "stream":
      return html`<pre class=${item.name} data-testid=${textTestId}>${item.text}</pre>`;
    case "note":
      return html`<p class="note" data-testid="code-note">${formatError(item)}</p>
        ${renderPackageOffer(item)}`;
    case "result":
      return renderResult(item, textTestId);
    case "error":
      return renderErrorItem(item);
    case "figure":
      return renderFigure(item);
    case "cost_chart":
      return renderCostChart(item);
    case "invalid":
      return html`<p class="message warning">${t("output.invalid_figure")}</p>`;
  }
}

/**
 * Renders each item again only when it or the language changes, since figures are expensive.
 *
 * @param textTestId The test id of each block of text.
 */
export function renderOutput(
  output: readonly OutputItem[],
  textTestId: string | typeof nothing = "code-output",
): unknown[] {
  return output.map((item) =>
    item.kind === "error" || item.kind === "note" // their offer of a package reads other signals
      ? renderItem(item, textTestId)
      : guard([item, language.value], () => renderItem(item, textTestId)),
  );
}
