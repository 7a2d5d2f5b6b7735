// Charts as one PNG file. All lengths are in CSS pixels.
import { getContext2d } from "../canvas_element.ts";
import { getThemeColor } from "../theme.ts";
import type { ChartElement } from "./chart.ts";
import { getChartFont, getSeriesColor } from "./options.ts";
import type { Series } from "./spec.ts";

const HEADING_FONT = "bold 14px system-ui, sans-serif";
const MARGIN = 12;
const LINE_HEIGHT = 18;
const LEGEND_INDENT = 60;

/** Splits `text` into lines of at most `width`. Words of over 24 characters are broken. */
function wrapHeading(context: CanvasRenderingContext2D, text: string, width: number): string[] {
  context.font = HEADING_FONT;
  const lines = [""];
  for (const word of text.match(/\S{1,24} ?/gu) ?? []) {
    if (context.measureText(lines.at(-1) + word).width > width) lines.push("");
    lines[lines.length - 1] += word;
  }
  return lines;
}

function drawLegend(context: CanvasRenderingContext2D, allSeries: readonly Series[]): void {
  context.font = getChartFont();
  for (const [index, series] of allSeries.entries()) {
    context.translate(0, LINE_HEIGHT);
    context.fillStyle = getSeriesColor(series, index);
    context.fillRect(LEGEND_INDENT, -6, 16, 4);
    context.fillStyle = getThemeColor("text");
    context.fillText(series.label, LEGEND_INDENT + 24, 0);
  }
}

/** Draws `heading`, then each chart above its legend. Returns null if no chart has been painted. */
export async function exportChartsAsPng(
  elements: readonly ChartElement[],
  heading: string,
): Promise<Blob | null> {
  const charts = elements.flatMap(({ plot, spec }) => (plot && spec ? { plot, spec } : []));
  if (!charts.length) return null;
  const canvas = document.createElement("canvas");
  const context = getContext2d(canvas);
  const width = Math.max(...charts.map(({ plot }) => plot.width));
  const headingLines = wrapHeading(context, heading, width);
  const height = charts.reduce(
    (total, { plot, spec }) => total + MARGIN + plot.height + LINE_HEIGHT * spec.series.length,
    LINE_HEIGHT * headingLines.length,
  );
  canvas.width = (width + 2 * MARGIN) * devicePixelRatio;
  canvas.height = (height + 2 * MARGIN) * devicePixelRatio;
  context.fillStyle = getThemeColor("card");
  context.fillRect(0, 0, canvas.width, canvas.height);
  context.scale(devicePixelRatio, devicePixelRatio);

  context.font = HEADING_FONT;
  context.fillStyle = getThemeColor("text");
  for (const line of headingLines) {
    context.translate(0, LINE_HEIGHT);
    context.fillText(line, MARGIN, 4);
  }
  for (const { plot, spec } of charts) {
    context.drawImage(plot.ctx.canvas, MARGIN, MARGIN, plot.width, plot.height);
    context.translate(0, MARGIN + plot.height);
    drawLegend(context, spec.series);
  }
  return new Promise((resolve) => canvas.toBlob(resolve));
}
