// The Backpropagation panel: one example's forward and backward pass, a step at a time.
import { html, nothing, type TemplateResult } from "lit/html.js";
import { renderButton } from "../../../components/buttons.ts";
import { renderFormula } from "../../../components/formula.ts";
import { renderImage } from "../../../components/image.ts";
import { renderSelect } from "../../../components/inputs.ts";
import { renderScrollArea } from "../../../components/table.ts";
import { formatNumber } from "../../../lib/i18n/format.ts";
import { tCommon } from "../../../lib/i18n/translate.ts";
import type { SourceListing, TraceArray, TraceStep } from "../../../lib/worker/api.generated.ts";
import { t } from "../messages/index.ts";
import { selectTraceLabel, selectTraceStep, traceStepQuery } from "../state/backprop_trace.ts";
import { renderQueryResult } from "./query_result.ts";

function renderArrayWindow(array: TraceArray): TemplateResult {
  const columnHeaders = array.window[0].map(
    (_, index) => html`<th scope="col">${array.first_column + index}</th>`,
  );
  const renderRow = (row: number[], index: number) => html`
    <tr>
      <th scope="row">${array.first_row + index}</th>
      ${row.map((value) => html`<td>${formatNumber(value)}</td>`)}
    </tr>`;
  return html`<table>
    <thead><tr><td></td>${columnHeaders}</tr></thead>
    <tbody>${array.window.map(renderRow)}</tbody>
  </table>`;
}

function renderArray(array: TraceArray): TemplateResult {
  const { name, shape } = array;
  const hasChannels = shape.length > 2;
  return html`
    <div class="stack array ${shape[1] > 1 ? "matrix" : ""}">
      <p>
        <b>${name}</b>
        <span class="note">${shape.join(" × ")} ${hasChannels ? t("trace.first_channel") : ""}</span>
      </p>
      ${renderImage(array.heatmap, name, hasChannels ? "channel" : "heatmap")}
      ${renderScrollArea(name, renderArrayWindow(array))}
    </div>`;
}

function renderSourceListing(source: SourceListing): TemplateResult {
  const renderLine = (line: string, index: number) => {
    const text = `${String(source.first_line_number + index).padStart(3)}  ${line}\n`;
    return source.highlighted_indices.includes(index) ? html`<mark>${text}</mark>` : text;
  };
  const code = html`<pre data-testid="walk-source">${source.lines.map(renderLine)}</pre>`;
  return html`
    <p class="note">${source.path}</p>
    ${renderScrollArea(source.path, code, "listing")}`;
}

function renderDotProduct({ kind, dot_product: example }: TraceStep): unknown {
  if (!example) return nothing;
  const text = t(kind === "weighted_sum" ? "trace.check_row" : "trace.check_column", {
    unit: example.unit_index,
    visible: example.visible_sum,
    remaining: example.remaining_sum,
    bias: example.bias,
    total: example.total,
  });
  return html`<p class="message" data-testid="by-hand">${text}</p>`;
}

function renderControls(step: TraceStep): TemplateResult {
  const renderStepButton = (direction: "previous" | "next", index: number) =>
    renderButton(tCommon(direction), () => selectTraceStep(index), {
      testId: `walk-${direction}`,
      allowsRepeat: true,
      disabled: index < 0 || index >= step.step_count,
    });
  const labelSelect = renderSelect(
    t("trace.label"),
    String(step.label),
    step.class_names.map((name, label) => ({ value: String(label), label: name })),
    (label) => selectTraceLabel(Number(label)),
    { className: "inline" },
  );
  return html`
    <div class="row">
      <div class="trace-input">${renderImage(step.image, t("network_input"))}</div>
      ${labelSelect}
      <div class="row align-end" data-focus-group>
        ${renderStepButton("previous", step.index - 1)}${renderStepButton("next", step.index + 1)}
      </div>
    </div>`;
}

function renderStep(step: TraceStep): TemplateResult {
  const title = t(`trace.${step.kind}`, { layer: step.layer_number });
  return html`
    ${renderControls(step)}
    <p class="note" data-testid="walk-answer">
      ${t("trace.prediction", { name: step.predicted_name })}
      ${step.is_label_guessed ? t("trace.label_is_guessed") : nothing}
    </p>
    <h2 aria-live="polite" data-testid="walk-step">
      ${step.index + 1}/${step.step_count} · ${title}
    </h2>
    <p>${t(`trace.${step.kind}.about`)}</p>
    ${renderFormula(step.formula)}
    <div class="arrays">${step.arrays.map(renderArray)}</div>
    ${renderDotProduct(step)}
    ${step.sources.map(renderSourceListing)}`;
}

export function renderBackpropTracePanel(): unknown {
  return renderQueryResult(traceStepQuery.value, renderStep);
}
