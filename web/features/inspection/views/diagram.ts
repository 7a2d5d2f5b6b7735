// The diagram of the displayed network: a column of units for each layer, joined by edges.
import { html, nothing, svg, type TemplateResult } from "lit/html.js";
import { renderError, renderProgress } from "../../../components/feedback.ts";
import { renderImage } from "../../../components/image.ts";
import { formatNumber } from "../../../lib/i18n/format.ts";
import { tCommon } from "../../../lib/i18n/translate.ts";
import type {
  DiagramColumn,
  DiagramUnit,
  NetworkDiagram,
} from "../../../lib/worker/api.generated.ts";
import { downloadProgress, workerStatus } from "../../../lib/worker/main_worker.ts";
import { displayedNetwork } from "../../training/state/networks.ts";
import { runState } from "../../training/state/run.ts";
import { t } from "../messages/index.ts";
import { diagramQuery, isDiagramEditable, selectedUnit, selectUnit } from "../state/diagram.ts";
import { renderAddLayerButtons, renderLayerButtons } from "./layer_controls.ts";
import { renderUnitDetails } from "./unit_details.ts";

/** The opacities of edges whose contributions are zero and largest. */
const MIN_EDGE_OPACITY = 0.07;
const MAX_EDGE_OPACITY = 0.92;

function getSignClass(value: number): string {
  return value < 0 ? "negative" : "positive";
}

/** Returns a whole percentage. The NaN of a diverged network gives 0. */
function toPercentage(fraction: number): number {
  return Math.round(100 * fraction) || 0;
}

/** Draws the edges from the previous column to `column`, in a unit square. */
function renderEdges({ edges, has_signed_edges: isSigned }: DiagramColumn): TemplateResult {
  const renderEdge = (value: number, sourceIndex: number, targetIndex: number) => {
    const opacity = isSigned
      ? MIN_EDGE_OPACITY + (MAX_EDGE_OPACITY - MIN_EDGE_OPACITY) * Math.abs(value)
      : value;
    return svg`<line
      class=${isSigned ? getSignClass(value) : ""}
      x1="0"
      y1=${(sourceIndex + 0.5) / edges[targetIndex].length}
      x2="1"
      y2=${(targetIndex + 0.5) / edges.length}
      opacity=${opacity.toFixed(2)}
    />`;
  };
  const lines = edges.map((row, targetIndex) =>
    row.map((value, sourceIndex) => renderEdge(value, sourceIndex, targetIndex)),
  );
  return html`<svg viewBox="0 0 1 1" preserveAspectRatio="none" aria-hidden="true">${lines}</svg>`;
}

function moveFocusBetweenUnits(event: KeyboardEvent): void {
  if (event.key !== "ArrowUp" && event.key !== "ArrowDown") return;
  event.preventDefault();
  if (!(event.target instanceof Element)) return;
  const { previousElementSibling, nextElementSibling } = event.target;
  const neighbor = event.key === "ArrowUp" ? previousElementSibling : nextElementSibling;
  if (neighbor instanceof HTMLElement) neighbor.focus();
}

function renderActivation(unit: DiagramUnit, maxActivation: number, label: string): unknown {
  if (unit.feature_map) return renderImage(unit.feature_map, label);
  const activation = unit.activation ?? 0;
  return html`<span
    class="activation ${getSignClass(activation)}"
    style="--intensity:${toPercentage(Math.abs(activation) / maxActivation)}%"
  ></span>`;
}

/** `outputNames` is given for the output layer only. */
function renderUnits(
  { units, max_activation: maxActivation }: DiagramColumn,
  layerNumber: number,
  outputNames?: readonly string[],
): TemplateResult {
  const largestActivation = Math.max(...units.map((unit) => unit.activation ?? 0));
  const selected = selectedUnit.value;
  const renderUnit = (unit: DiagramUnit, rowIndex: number) => {
    const label = t("unit.name", { layer: layerNumber, unit: unit.index });
    const position = { layer_number: layerNumber, unit_index: unit.index };
    const isSelected = selected?.layer_number === layerNumber && selected.unit_index === unit.index;
    const weightsClass = unit.feature_map ? "kernel" : "";
    const output = outputNames
      ? html`<b>${outputNames[unit.index]}</b>
          <small>${toPercentage(unit.activation ?? 0)}%</small>`
      : nothing;
    return html`<button
      type="button"
      data-testid="unit"
      class=${outputNames && unit.activation === largestActivation ? "predicted" : ""}
      aria-label=${outputNames ? nothing : label}
      aria-pressed=${isSelected}
      tabindex=${rowIndex === 0 ? 0 : -1}
      @click=${() => selectUnit(isSelected ? undefined : position)}
    >
      ${unit.weights ? renderImage(unit.weights, t("unit.weights"), weightsClass) : nothing}
      ${renderActivation(unit, maxActivation, label)} ${output}
    </button>`;
  };
  return html`<div
    class="units ${outputNames ? "outputs" : ""}"
    style="--unit-count:${units.length}"
    @keydown=${moveFocusBetweenUnits}
  >${units.map(renderUnit)}</div>`;
}

function renderQuantity(value: number, unit: string): TemplateResult {
  return html`<span><b>${formatNumber(value)}</b> ${unit}</span>`;
}

function renderLayerTitle({ layer }: DiagramColumn): TemplateResult {
  switch (layer.kind) {
    case "dense":
      return renderQuantity(layer.units, t("diagram.units"));
    case "conv":
      return renderQuantity(layer.filters, t("diagram.filters"));
    case "max_pool":
      return renderQuantity(layer.size, t("diagram.max_pool"));
    case "dropout":
      return renderQuantity(layer.rate, t("diagram.dropout"));
    case "custom":
      return html`<span>${layer.name}</span>`;
  }
}

function renderColumns(diagram: NetworkDiagram, isEditable: boolean): TemplateResult {
  const { image, columns } = diagram;
  const renderColumn = (column: DiagramColumn, index: number) => {
    const isOutputLayer = index === columns.length - 1;
    const title = isOutputLayer
      ? renderQuantity(column.unit_count, t("diagram.outputs"))
      : renderLayerTitle(column);
    // Grid column 1 is the input. Each layer then has one for its edges and one for its units.
    return html`
      ${renderEdges(column)}
      <div class="heading" style="grid-column:${2 * index + 3}">
        ${title} ${isEditable && !isOutputLayer ? renderLayerButtons(column.layer, index) : nothing}
      </div>
      ${renderUnits(column, index + 1, isOutputLayer ? diagram.output_names : undefined)}`;
  };
  const inputUnit = t(diagram.is_fallback_example ? "diagram.example_pixels" : "diagram.pixels");
  return html`
    <div class="columns" style="--columns:${columns.length}" tabindex="-1">
      <div class="heading">${renderQuantity(image.pixels.length, inputUnit)}</div>
      <div class="input">${renderImage(image, t("network_input"))}</div>
      ${columns.map(renderColumn)}
    </div>`;
}

function getNetworkCaption(): string {
  const { kind, name } = displayedNetwork.value;
  if (kind !== "draft") return `${name}.`;
  return t(runState.value === "running" ? "diagram.untrained_while_running" : "diagram.untrained");
}

function renderCaption(isEditable: boolean): TemplateResult {
  return html`
    <div class="row compact caption">
      <p class="note">
        <b data-testid="diagram-of">${getNetworkCaption()}</b> ${t("diagram.about")}
      </p>
      ${isEditable ? renderAddLayerButtons() : nothing}
    </div>`;
}

function renderDiagramContent(): unknown {
  const { data: diagram, error } = workerStatus.value === "loading" ? {} : diagramQuery.value;
  if (error?.code === "opaque") return html`<p class="message">${t("diagram.external")}</p>`;
  if (error) return renderError(error);
  if (!diagram) return renderProgress(tCommon("starting"), downloadProgress.value);
  const isEditable = isDiagramEditable.value;
  return [renderColumns(diagram, isEditable), renderUnitDetails() ?? renderCaption(isEditable)];
}

export function renderDiagram(): TemplateResult {
  return html`<div
    class="network"
    role="group"
    aria-label=${t("diagram.title")}
    data-focus-group
    data-testid="diagram"
  >${renderDiagramContent()}</div>`;
}
