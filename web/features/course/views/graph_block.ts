// A small network, with a node for every unit and an edge for every weight.
import { html, nothing, svg, type TemplateResult } from "lit/html.js";
import { renderButton } from "../../../components/buttons.ts";
import { renderImage } from "../../../components/image.ts";
import { formatNumber } from "../../../lib/i18n/format.ts";
import type { GraphBlock, GraphBlockUnit } from "../../../lib/worker/api.generated.ts";
import { t } from "../messages/index.ts";
import type { BlockContext } from "./block_context.ts";

const MAX_EDGE_WIDTH = 5; // CSS pixels
/** Labels lie this fraction along their edge, before the point where the edges cross. */
const LABEL_POSITION = 0.32;
/** The label of a horizontal edge moves outward by this fraction of the graph's height. */
const HORIZONTAL_LABEL_OFFSET = 0.06;

interface Edge {
  weight: number;
  label: string | undefined;
  /** The ends' heights, as fractions of the graph's. */
  startY: number;
  endY: number;
}

function listEdges({ weights, weight_labels }: GraphBlock, layerIndex: number): Edge[] {
  const rows = weights[layerIndex];
  return rows.flatMap(([_bias, ...unitWeights], unitIndex) =>
    unitWeights.map((weight, inputIndex) => ({
      weight,
      label: weight_labels[layerIndex]?.[unitIndex][inputIndex + 1],
      startY: (inputIndex + 0.5) / unitWeights.length,
      endY: (unitIndex + 0.5) / rows.length,
    })),
  );
}

function renderEdgeLine({ weight, startY, endY }: Edge): TemplateResult {
  const width = Math.min(0.3 + 1.3 * Math.abs(weight), MAX_EDGE_WIDTH);
  const className = weight < 0 ? "negative" : "positive";
  return svg`<line class=${className} x2="1" y1=${startY} y2=${endY} stroke-width=${width} />`;
}

function renderEdgeLabel({ weight, label, startY, endY }: Edge): TemplateResult | typeof nothing {
  if (!label) return nothing;
  const offset =
    startY === endY
      ? Math.sign(startY - 0.5) * HORIZONTAL_LABEL_OFFSET
      : LABEL_POSITION * (endY - startY);
  const top = `${100 * (startY + offset)}%`;
  return html`<span style="top:${top}">${label} ${formatNumber(weight)}</span>`;
}

function renderEdges(edges: readonly Edge[]): TemplateResult {
  return html`<div class="edges">
    <svg viewBox="0 0 1 1" preserveAspectRatio="none" aria-hidden="true">
      ${edges.map(renderEdgeLine)}
    </svg>
    ${edges.map(renderEdgeLabel)}
  </div>`;
}

function renderUnit(unit: GraphBlockUnit, label: string, onSelect: () => void): TemplateResult {
  if (unit.heatmap) {
    return html`<button
      type="button"
      data-testid="unit-heatmap"
      aria-pressed=${unit.is_highlighted}
      @click=${onSelect}
    >${renderImage(unit.heatmap, label)}</button>`;
  }
  const lines = unit.values.map(
    ([name, value]) => html`<span>${name} <b>${formatNumber(value)}</b></span>`,
  );
  return html`<p class=${unit.is_highlighted ? "highlighted" : ""}>${lines}</p>`;
}

function renderResizeButtons(layer: number, { onEvent }: BlockContext): TemplateResult {
  const renderResizeButton = (symbol: string, action: "add_unit" | "remove_unit") =>
    renderButton(symbol, () => onEvent?.({ kind: "press", button: `${action} ${layer}` }), {
      testId: `figure-${action}`,
      allowsRepeat: true,
      ariaLabel: t(`graph.${action}`, { layer }),
    });
  const buttons = [renderResizeButton("−", "remove_unit"), renderResizeButton("+", "add_unit")];
  return html`<span class="resize-buttons">${buttons}</span>`;
}

export function renderGraphBlock(block: GraphBlock, context: BlockContext): TemplateResult {
  const renderLayer = (units: GraphBlockUnit[], layer: number) => {
    const isHidden = layer > 0 && layer < block.weights.length;
    const nodes = units.map((unit, index) =>
      renderUnit(unit, t("graph.unit", { layer, unit: index }), () =>
        context.onEvent?.({ kind: "touch", title: block.title, x: layer, y: index }),
      ),
    );
    return html`
      ${layer > 0 ? renderEdges(listEdges(block, layer - 1)) : nothing}
      <div class="nodes">
        ${block.is_resizable && isHidden ? renderResizeButtons(layer, context) : nothing}${nodes}
      </div>`;
  };
  return html`<div class="graph ${block.is_resizable ? "resizable" : ""}">
    ${block.layers.map(renderLayer)}
  </div>`;
}
