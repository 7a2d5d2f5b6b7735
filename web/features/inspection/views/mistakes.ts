// The Mistakes panel: the confusion matrix, and the examples of one cell or the worst errors.
import { html, nothing, type TemplateResult } from "lit/html.js";
import { renderButton } from "../../../components/buttons.ts";
import { renderCaptionedImage } from "../../../components/image.ts";
import { renderScrollArea } from "../../../components/table.ts";
import { formatPercent } from "../../../lib/i18n/format.ts";
import { tCommon } from "../../../lib/i18n/translate.ts";
import type { ClassifiedExample, MistakeReport } from "../../../lib/worker/api.generated.ts";
import { t } from "../messages/index.ts";
import { mistakesQuery, selectConfusionCell } from "../state/mistakes.ts";
import { renderQueryResult } from "./query_result.ts";

/** The shading of the rarest and of the most frequent error. */
const MIN_SHADE_PERCENT = 10;
const MAX_SHADE_PERCENT = 55;

function renderConfusionMatrix(report: MistakeReport): TemplateResult {
  const { class_names: names, counts, cell: selected } = report;
  const maxErrorCount = counts.reduce(
    (maximum, row, trueLabel) => Math.max(maximum, ...row.toSpliced(trueLabel, 1)),
    1,
  );
  const renderCell = (count: number, trueLabel: number, predictedLabel: number) => {
    if (!count) return html`<td></td>`;
    const cell = { true_label: trueLabel, predicted_label: predictedLabel };
    const isSelected =
      selected?.true_label === trueLabel && selected.predicted_label === predictedLabel;
    const shade =
      MIN_SHADE_PERCENT + ((MAX_SHADE_PERCENT - MIN_SHADE_PERCENT) * count) / maxErrorCount;
    const labels = { actual: names[trueLabel], predicted: names[predictedLabel] };
    return html`<td><button
      type="button"
      data-testid="cell"
      class=${trueLabel === predictedLabel ? "correct" : ""}
      style="--shade:${shade}%"
      aria-pressed=${isSelected}
      aria-label=${t("mistakes.cell", { count, ...labels })}
      @click=${() => selectConfusionCell(cell)}
    >${count}</button></td>`;
  };
  const renderRow = (row: number[], trueLabel: number) => html`
    <tr>
      <th scope="row">${names[trueLabel]}</th>
      ${row.map((count, predictedLabel) => renderCell(count, trueLabel, predictedLabel))}
    </tr>`;
  return html`
    <table class="confusion">
      <thead><tr><td></td>${names.map((name) => html`<th scope="col">${name}</th>`)}</tr></thead>
      <tbody>${counts.map(renderRow)}</tbody>
    </table>`;
}

function renderExample(example: ClassifiedExample): TemplateResult {
  const caption = html`${example.true_name} → ${example.predicted_name}<br />
    ${formatPercent(example.confidence, 0)}`;
  const label = tCommon("example_of", { label: example.true_name });
  return renderCaptionedImage(example.image, caption, label);
}

function renderExamplesHeading({ class_names: names, cell }: MistakeReport): TemplateResult {
  const title = cell
    ? t("mistakes.selected_cell", {
        actual: names[cell.true_label],
        predicted: names[cell.predicted_label],
      })
    : t("mistakes.worst");
  const clearSelection = () => selectConfusionCell(undefined);
  return html`<div class="row space-between">
    <h2>${title}</h2>
    ${cell ? renderButton(t("mistakes.worst"), clearSelection, { className: "small" }) : nothing}
  </div>`;
}

function renderMistakes(report: MistakeReport): TemplateResult {
  return html`
    <p class="note">
      ${t(`mistakes.${report.split}_examples`, { count: report.example_count })}
      ${t("mistakes.about")}
    </p>
    <div class="auto-columns">
      ${renderScrollArea(t("mistakes.confusion_matrix"), renderConfusionMatrix(report))}
      <div class="stack" data-testid="mistakes">
        ${renderExamplesHeading(report)}
        <div class="gallery sixths">${report.examples.map(renderExample)}</div>
      </div>
    </div>`;
}

export function renderMistakesPanel(): unknown {
  return renderQueryResult(mistakesQuery.value, renderMistakes);
}
