// Lays out and draws one `Axes`: its title, ticks, labels, marks, colour bar and legend.
import type { PlotAxis, PlotData } from "../../../lib/worker/api.generated.ts";
import {
  type Box,
  drawMarks,
  drawText,
  FONT_SIZE,
  LINE_SPACING,
  measureText,
  toCanvasX,
  toCanvasY,
} from "./plot_marks.ts";
import type { PaintSteps } from "./plot_scheduler.ts";

type Context = CanvasRenderingContext2D;
type Side = "top" | "bottom" | "left" | "right";

// In CSS pixels.
const GAP = 4;
const TICK_LENGTH = 4;
const TITLE_FONT_SIZE = 14;
const COLORBAR_WIDTH = 14;
const LEGEND_SYMBOL_WIDTH = 26;
const LINE_HEIGHT = FONT_SIZE * LINE_SPACING;
const MIN_BOX_SIZE = 16;
const GRID_COLOR = "#ccc";
/** Of more ticks than this, evenly spaced ones are drawn. */
const MAX_TICK_COUNT = 100;
/** The legend ends with an ellipsis after this many entries. */
const MAX_LEGEND_ENTRY_COUNT = 40;

const isHorizontal = (side: Side) => side === "top" || side === "bottom";

function listTicks({ ticks, tick_labels: labels }: PlotAxis) {
  const stride = Math.ceil(labels.length / MAX_TICK_COUNT);
  return labels
    .map((label, index) => ({ label, fraction: ticks[index] }))
    .filter((_, index) => index % stride === 0);
}

/** Returns how far the ticks of `axis` and their labels extend from the box. */
function measureTicks(context: Context, axis: PlotAxis, side: Side): number {
  const sizes = listTicks(axis).map(({ label }) => measureText(context, label, axis.tick_rotation));
  const depths = sizes.map((size) => (isHorizontal(side) ? size.height : size.width));
  return depths.length ? TICK_LENGTH + GAP + Math.max(...depths) : 0;
}

function strokeSegment(context: Context, color: string, from: number[], to: number[]): void {
  context.strokeStyle = color;
  context.beginPath();
  context.moveTo(from[0], from[1]);
  context.lineTo(to[0], to[1]);
  context.stroke();
}

/** Returns the point at `fraction` along `side` of `box`, and `distance` outside it. */
function locatePoint(box: Box, side: Side, fraction: number, distance: number): [number, number] {
  const [x, y] = [toCanvasX(box, fraction), toCanvasY(box, fraction)];
  if (isHorizontal(side)) {
    return [x, side === "top" ? box.top - distance : box.top + box.height + distance];
  }
  return [side === "left" ? box.left - distance : box.left + box.width + distance, y];
}

const SIDE_ANCHORS = {
  top: { y_anchor: 0 },
  bottom: { y_anchor: 1 },
  left: { x_anchor: 1 },
  right: { x_anchor: 0 },
};

/** Draws the ticks and grid lines of `axis`. A label that would overlap the last is omitted. */
function drawTicks(context: Context, axis: PlotAxis, box: Box, side: Side): void {
  const rotation = axis.tick_rotation;
  const [length, depth] = isHorizontal(side) ? [box.width, box.height] : [box.height, box.width];
  let labelledEnd = Number.NEGATIVE_INFINITY;
  for (const { label, fraction } of listTicks(axis).sort((a, b) => a.fraction - b.fraction)) {
    const locate = (distance: number) => locatePoint(box, side, fraction, distance);
    strokeSegment(context, "black", locate(0), locate(TICK_LENGTH));
    if (axis.has_grid) strokeSegment(context, GRID_COLOR, locate(0), locate(-depth));
    const isParallel = isHorizontal(side) && !rotation;
    const extent = isParallel ? measureText(context, label).width + GAP : FONT_SIZE;
    if (fraction * length - extent / 2 < labelledEnd) continue;
    labelledEnd = fraction * length + extent / 2;
    drawText(context, label, ...locate(TICK_LENGTH + GAP / 2), { ...SIDE_ANCHORS[side], rotation });
  }
}

function drawAxisLabel(context: Context, text: string, box: Box, side: Side, distance: number) {
  const style = { ...SIDE_ANCHORS[side], rotation: isHorizontal(side) ? 0 : 90 };
  drawText(context, text, ...locatePoint(box, side, 0.5, distance), style);
}

/** Flows the legend's entries into rows of at most `width`. */
function layOutLegend(context: Context, { legend }: PlotData, width: number) {
  const entries = legend.slice(0, MAX_LEGEND_ENTRY_COUNT);
  if (legend.length > entries.length) entries.push({ label: "…", marks: [] });
  let [left, top] = [0, 0];
  return entries.map(({ label: text, marks }) => {
    const label = text.replaceAll("\n", " ");
    const entryWidth = LEGEND_SYMBOL_WIDTH + 4 * GAP + measureText(context, label).width;
    if (left && left + entryWidth > width) [left, top] = [0, top + LINE_HEIGHT];
    left += entryWidth;
    return { label, marks, left: left - entryWidth, top };
  });
}

/**
 * Fits `plot` to `width`. Its height is about `preferredHeight`, or less if it has a fixed aspect
 * ratio. The legend is beneath the axes, where it covers no data.
 */
export function layOutPlot(
  context: Context,
  plot: PlotData,
  width: number,
  preferredHeight: number,
) {
  const { x_axis: xAxis, y_axis: yAxis, colorbar, box_aspect: aspect } = plot;
  const measureLabel = (axis: PlotAxis) => measureText(context, axis.label).height;
  const xTickDepth = measureTicks(context, xAxis, "bottom");
  const yTickDepth = measureTicks(context, yAxis, "left");
  const colorbarTickDepth = colorbar ? measureTicks(context, colorbar.axis, "right") : 0;
  const topTickDepth = plot.is_x_axis_on_top ? xTickDepth : 0;
  const bottomTickDepth = xTickDepth - topTickDepth;
  const titleHeight = measureText(context, plot.title, 0, TITLE_FONT_SIZE).height;
  const top = (yTickDepth ? 2 * GAP : GAP) + titleHeight + topTickDepth;
  const bottom = GAP + bottomTickDepth + measureLabel(xAxis);
  const left = GAP + yTickDepth + measureLabel(yAxis);
  const right = colorbar
    ? 4 * GAP + COLORBAR_WIDTH + colorbarTickDepth + measureLabel(colorbar.axis)
    : GAP * (xTickDepth ? 4 : 1);
  const maxWidth = Math.max(MIN_BOX_SIZE, width - left - right);
  const maxHeight = Math.max(MIN_BOX_SIZE, preferredHeight - top - bottom, preferredHeight / 2);
  const boxWidth = aspect ? Math.min(maxWidth, maxHeight / aspect) : maxWidth;
  const boxHeight = aspect ? boxWidth * aspect : maxHeight;
  const box = { left: left + (maxWidth - boxWidth) / 2, top, width: boxWidth, height: boxHeight };
  const legend = layOutLegend(context, plot, width - left);
  const legendTop = top + boxHeight + bottom;
  const height =
    legendTop + (legend.length ? legend[legend.length - 1].top + LINE_HEIGHT + GAP : 0);
  const depths = { topTickDepth, bottomTickDepth, yTickDepth, colorbarTickDepth };
  return { width, height: Math.ceil(height), box, legend, legendLeft: left, legendTop, ...depths };
}

export type PlotLayout = ReturnType<typeof layOutPlot>;

function strokeFrame(context: Context, { left, top, width, height }: Box): void {
  context.strokeStyle = "black";
  context.strokeRect(left, top, width, height);
}

export function* drawPlot(context: Context, plot: PlotData, layout: PlotLayout): PaintSteps {
  const { box } = layout;
  drawTicks(context, plot.x_axis, box, plot.is_x_axis_on_top ? "top" : "bottom");
  drawTicks(context, plot.y_axis, box, "left");
  drawAxisLabel(context, plot.x_axis.label, box, "bottom", layout.bottomTickDepth + GAP / 2);
  drawAxisLabel(context, plot.y_axis.label, box, "left", layout.yTickDepth + GAP / 2);
  const [titleX, titleY] = locatePoint(box, "top", 0.5, layout.topTickDepth + GAP / 2);
  const maxWidth = 2 * Math.min(titleX, layout.width - titleX);
  drawText(context, plot.title, titleX, titleY, {
    y_anchor: 0,
    font_size: TITLE_FONT_SIZE,
    maxWidth,
  });
  yield* drawMarks(context, plot.marks, box);
  if (plot.has_frame) strokeFrame(context, box);
  if (plot.colorbar) {
    const { image, axis } = plot.colorbar;
    const bar = { ...box, left: box.left + box.width + 3 * GAP, width: COLORBAR_WIDTH };
    yield* drawMarks(context, [image], bar);
    strokeFrame(context, bar);
    drawTicks(context, axis, bar, "right");
    drawAxisLabel(context, axis.label, bar, "right", layout.colorbarTickDepth);
  }
  for (const entry of layout.legend) {
    const [left, top] = [layout.legendLeft + entry.left, layout.legendTop + entry.top];
    const symbolBox = { left, top, width: LEGEND_SYMBOL_WIDTH, height: LINE_HEIGHT };
    yield* drawMarks(context, entry.marks, symbolBox);
    drawText(
      context,
      entry.label,
      ...locatePoint(symbolBox, "right", 0.5, GAP),
      SIDE_ANCHORS.right,
    );
  }
}
