// Renders the blocks that a figure or an experiment yields. See py/digitlab/course/blocks.py.
import { repeat } from "lit/directives/repeat.js";
import { html, nothing, type TemplateResult } from "lit/html.js";
import { renderButton } from "../../../components/buttons.ts";
import { renderChart } from "../../../components/chart/chart.ts";
import { renderCaptionedImage } from "../../../components/image.ts";
import { renderTable } from "../../../components/table.ts";
import { formatNumber } from "../../../lib/i18n/format.ts";
import type {
  ChartBlock,
  CourseBlock,
  ImagesBlock,
  MatrixBlock,
  SayBlock,
  TableBlock,
} from "../../../lib/worker/api.generated.ts";
import { clearCanvas, inputSource } from "../../recognition/state/canvas.ts";
import { renderPad } from "../../recognition/views/pad.ts";
import { t } from "../messages/index.ts";
import type { BlockContext } from "./block_context.ts";
import { renderControlsBlock } from "./controls_block.ts";
import { renderGraphBlock } from "./graph_block.ts";
import { renderInlineMarkdown } from "./markdown.ts";
import { renderPlaneBlock } from "./plane_block.ts";

const CHART_HEIGHT = 190; // CSS pixels
/** Images up to this width in pixels are thumbnails. Wider ones take half of a row. */
const MAX_THUMBNAIL_WIDTH = 64;
/** The colour strength of a cell whose magnitude is 1 or more. Its text must stay legible. */
const MAX_CELL_TINT_PERCENT = 35;

function renderSayBlock({ title, values }: SayBlock, { texts }: BlockContext): TemplateResult {
  const sentence = renderInlineMarkdown(texts.formatText(title, values));
  return html`<p data-testid="figure-says">${sentence}</p>`;
}

function renderCanvasBlock(): TemplateResult {
  return html`
    ${renderPad(undefined, inputSource.value === "sample" ? "sample" : "strokes")}
    ${renderButton(t("canvas.clear"), clearCanvas, { testId: "clear", className: "small" })}`;
}

function renderChartBlock(block: ChartBlock, { texts }: BlockContext): TemplateResult {
  return renderChart({
    title: texts.formatText(block.title),
    xLabel: texts.formatText(block.x_label),
    yLabel: "",
    series: block.series.map(({ label, xs, ys }) => ({ label: texts.formatText(label), xs, ys })),
    yScale: block.is_log_scale ? "log" : "linear",
    yRange: block.y_range,
    height: CHART_HEIGHT,
  });
}

function renderTableBlock(
  { title, columns, rows }: TableBlock,
  { texts }: BlockContext,
): TemplateResult {
  const translateCell = (cell: string | number) =>
    typeof cell === "string" ? texts.formatText(cell) : cell;
  return renderTable(
    texts.formatText(title),
    columns.map((key) => texts.formatText(key)),
    rows.map((row) => row.map(translateCell)),
  );
}

function renderImagesBlock({ title, items }: ImagesBlock, { texts }: BlockContext): TemplateResult {
  const figures = items.map(({ caption, image }) => {
    const text = texts.formatText(caption);
    return renderCaptionedImage(image, text, `${texts.formatText(title)}: ${text}`);
  });
  const isLarge = items[0]?.image.width > MAX_THUMBNAIL_WIDTH;
  return html`<div class="image-grid ${isLarge ? "" : "thumbnails"}">${figures}</div>`;
}

function renderMatrixBlock(
  { title, rows, is_touchable }: MatrixBlock,
  { onEvent }: BlockContext,
): TemplateResult {
  const renderCell = (value: number, x: number, y: number) => {
    const text = formatNumber(Math.round(100 * value) / 100);
    const color = `var(--${value < 0 ? "negative" : "positive"})`;
    const tint = MAX_CELL_TINT_PERCENT * Math.min(Math.abs(value), 1);
    const style = `background:color-mix(in srgb, ${color} ${tint}%, var(--card))`;
    if (!is_touchable) return html`<span style=${style}>${text}</span>`;
    return html`<button
      type="button"
      data-testid="matrix-cell"
      style=${style}
      @click=${() => onEvent?.({ kind: "touch", title, x, y })}
    >${text}</button>`;
  };
  const cells = rows.map((row, y) => row.map((value, x) => renderCell(value, x, y)));
  return html`<div class="number-grid" style="--column-count:${rows[0].length}">${cells}</div>`;
}

function renderBlockContent(block: CourseBlock, context: BlockContext): TemplateResult {
  switch (block.kind) {
    case "say":
      return renderSayBlock(block, context);
    case "canvas":
      return renderCanvasBlock();
    case "controls":
      return renderControlsBlock(block, context);
    case "chart":
      return renderChartBlock(block, context);
    case "table":
      return renderTableBlock(block, context);
    case "images":
      return renderImagesBlock(block, context);
    case "matrix":
      return renderMatrixBlock(block, context);
    case "plane":
      return renderPlaneBlock(block, context);
    case "graph":
      return renderGraphBlock(block, context);
  }
}

function renderBlock(block: CourseBlock, context: BlockContext): TemplateResult {
  const title = block.kind === "say" || block.kind === "controls" ? "" : block.title;
  return html`<div class="stack block-${block.kind}">
    ${title ? html`<p class="note">${context.texts.formatText(title)}</p>` : nothing}
    ${renderBlockContent(block, context)}
  </div>`;
}

export function renderBlocks(
  blocks: readonly CourseBlock[],
  context: BlockContext,
): TemplateResult {
  return html`<div class="auto-columns">
    ${repeat(
      blocks,
      ({ kind }, index) => `${kind} ${index}`,
      (block) => renderBlock(block, context),
    )}
  </div>`;
}
