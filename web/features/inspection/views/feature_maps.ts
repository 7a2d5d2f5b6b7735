// A convolutional network's feature maps, and the weighted sum of the selected cell.
import { html, nothing, type TemplateResult } from "lit/html.js";
import { renderImage } from "../../../components/image.ts";
import { renderSelect } from "../../../components/inputs.ts";
import { renderScrollArea } from "../../../components/table.ts";
import { formatNumber } from "../../../lib/i18n/format.ts";
import type {
  ByteImage,
  FeatureMapCell,
  FeatureMapCellDetails,
  FeatureMapLayer,
} from "../../../lib/worker/api.generated.ts";
import { t } from "../messages/index.ts";
import {
  cellQuery,
  featureMapsQuery,
  selectCell,
  selectChannel,
  selectedCell,
  selectedChannelIndex,
} from "../state/weights.ts";

/** Stronger shading would make a cell's text hard to read. */
const MAX_SHADE_PERCENT = 40;
const ARROW_OFFSETS: Record<string, { rows: number; columns: number } | undefined> = {
  ArrowUp: { rows: -1, columns: 0 },
  ArrowDown: { rows: 1, columns: 0 },
  ArrowLeft: { rows: 0, columns: -1 },
  ArrowRight: { rows: 0, columns: 1 },
};

function clampIndex(index: number, length: number): number {
  return Math.max(0, Math.min(index, length - 1));
}

function renderMatrix(label: string, rows: number[][]): TemplateResult {
  const maxMagnitude = Math.max(...rows.flat().map(Math.abs)) || 1;
  const renderCell = (value: number) => {
    const color = value < 0 ? "var(--negative)" : "var(--positive)";
    const shade = (MAX_SHADE_PERCENT * Math.abs(value)) / maxMagnitude;
    const text = formatNumber(Math.round(100 * value) / 100);
    return html`<td style="--color:${color};--shade:${shade}%">${text}</td>`;
  };
  const table = html`<table>
    <tbody>${rows.map((row) => html`<tr>${row.map(renderCell)}</tr>`)}</tbody>
  </table>`;
  return html`<div class="stack shaded-matrix">
    <p class="note">${label}</p>
    ${renderScrollArea(label, table)}
  </div>`;
}

function renderChannelSelect(channelSums: number[], selectedIndex: number): TemplateResult {
  const options = channelSums.map((sum, index) => ({
    value: String(index),
    label: `${index + 1}: ${formatNumber(sum)}`,
  }));
  return renderSelect(
    t("feature_maps.channel"),
    String(selectedIndex),
    options,
    (index) => selectChannel(Number(index)),
    { className: "inline" },
  );
}

function renderCellDetails(cell: FeatureMapCell, details: FeatureMapCellDetails): TemplateResult {
  const { channel_sums: channelSums, bias, z, a } = details;
  const channelCount = channelSums.length;
  const channelIndex = clampIndex(selectedChannelIndex.value, channelCount);
  const patch = details.patch[channelIndex];
  const kernel = details.kernel[channelIndex];
  const products = patch.map((row, i) => row.map((value, j) => value * kernel[i][j]));
  const title = t("feature_maps.cell", {
    filter: cell.filter_index + 1,
    row: cell.row + 1,
    column: cell.column + 1,
  });
  const sumKey = channelCount > 1 ? "feature_maps.sum_over_channels" : "feature_maps.sum";
  return html`
    <div class="message stack" data-testid="cell-sum">
      <p><b>${title}</b></p>
      ${channelCount > 1 ? renderChannelSelect(channelSums, channelIndex) : nothing}
      <div class="row">
        ${renderMatrix(t("feature_maps.patch"), patch)}
        ${renderMatrix(t("feature_maps.kernel"), kernel)}
        ${renderMatrix(t("feature_maps.products"), products)}
      </div>
      <p role="status">${t(sumKey, { count: channelCount, sum: z - bias, bias, z, a })}</p>
    </div>`;
}

/** A convolution's feature map, in which a click or the arrow keys select a cell. */
function renderSelectableMap(
  image: ByteImage,
  label: string,
  layerNumber: number,
  filterIndex: number,
): TemplateResult {
  const { width, height } = image;
  const cell = selectedCell.value;
  const isSelected = cell?.layer_number === layerNumber && cell.filter_index === filterIndex;
  const { row, column } = isSelected
    ? cell
    : { row: Math.floor(height / 2), column: Math.floor(width / 2) };

  const selectPosition = (newRow: number, newColumn: number) =>
    selectCell({
      layer_number: layerNumber,
      filter_index: filterIndex,
      row: clampIndex(newRow, height),
      column: clampIndex(newColumn, width),
    });
  const handleClick = ({ currentTarget, clientX, clientY, detail: clickCount }: MouseEvent) => {
    const isKeyboardClick = clickCount === 0;
    if (isKeyboardClick || !(currentTarget instanceof Element)) return selectPosition(row, column);
    const box = currentTarget.getBoundingClientRect();
    selectPosition(
      Math.floor(((clientY - box.y) / box.height) * height),
      Math.floor(((clientX - box.x) / box.width) * width),
    );
  };
  const handleKeyDown = (event: KeyboardEvent) => {
    const offset = ARROW_OFFSETS[event.key];
    if (!offset) return;
    event.preventDefault();
    selectPosition(row + offset.rows, column + offset.columns);
  };
  const markerStyle = [
    `top:${(100 * row) / height}%`,
    `left:${(100 * column) / width}%`,
    `width:${100 / width}%`,
    `height:${100 / height}%`,
  ].join(";");
  return html`<button
    type="button"
    data-testid="feature-map"
    aria-pressed=${isSelected}
    @click=${handleClick}
    @keydown=${handleKeyDown}
  >
    ${renderImage(image, label)}${isSelected ? html`<span style=${markerStyle}></span>` : nothing}
  </button>`;
}

function renderLayer(layer: FeatureMapLayer): TemplateResult {
  const layerNumber = layer.layer_number;
  const renderMap = (image: ByteImage, filterIndex: number) => {
    const label = t("feature_maps.map", { layer: layerNumber, filter: filterIndex + 1 });
    return layer.is_convolution
      ? renderSelectableMap(image, label, layerNumber, filterIndex)
      : renderImage(image, label);
  };
  const { data: details, request } = cellQuery.value;
  const cell = request?.arguments[1];
  return html`
    <p><b>${layer.layer_name}</b> <span class="note">${layer.shape.join(" × ")}</span></p>
    <div class="feature-maps">${layer.feature_maps.map(renderMap)}</div>
    ${details && cell?.layer_number === layerNumber ? renderCellDetails(cell, details) : nothing}`;
}

export function renderFeatureMaps(): TemplateResult | typeof nothing {
  const layers = featureMapsQuery.value.data;
  if (!layers?.length) return nothing;
  return html`<p class="note">${t("feature_maps.about")}</p>${layers.map(renderLayer)}`;
}
