// Draws the marks of py/digitlab/pyplot/figure_data.py on a canvas.
import { getContext2d } from "../../../components/canvas_element.ts";
import type {
  ImageMark,
  PathMark,
  PlotMark,
  PointsMark,
  TextMark,
} from "../../../lib/worker/api.generated.ts";
import type { PaintSteps } from "./plot_scheduler.ts";

type Context = CanvasRenderingContext2D;

/** A rectangle in CSS pixels. */
export interface Box {
  left: number;
  top: number;
  width: number;
  height: number;
}

export const FONT_SIZE = 12;
export const LINE_SPACING = 1.25;
/** The time to stroke a path that crosses itself grows faster than its length. */
const POINTS_PER_STEP = 100;
const MARKER_LINE_WIDTH = 1.5;
/** The number of corners of each polygonal marker, and the first corner's angle from the top. */
const MARKER_POLYGONS = new Map(
  Object.entries({
    "^": [3, 0],
    ">": [3, 90],
    v: [3, 180],
    "<": [3, 270],
    s: [4, 45],
    ",": [4, 45],
    D: [4, 0],
    d: [4, 0],
    p: [5, 0],
    h: [6, 0],
    H: [6, 30],
    "*": [10, 0],
  }),
);
/** The angles of the strokes of each marker that consists of lines. */
const MARKER_STROKES = new Map(
  Object.entries({ "+": [0, 90], P: [0, 90], x: [45, 135], X: [45, 135], "|": [0], _: [90] }),
);

export const toRadians = (degrees: number) => (degrees * Math.PI) / 180;
export const toCanvasX = (box: Box, fraction: number) => box.left + fraction * box.width;
export const toCanvasY = (box: Box, fraction: number) => box.top + (1 - fraction) * box.height;

export function setFontSize(context: Context, size: number): void {
  context.font = `${size}px system-ui, sans-serif`;
}

/** Returns the width and height of the bounding box of `text`, rotated by `rotation` degrees. */
export function measureText(context: Context, text: string, rotation = 0, size = FONT_SIZE) {
  const lines = text ? text.split("\n") : [];
  setFontSize(context, size);
  const width = Math.max(0, ...lines.map((line) => context.measureText(line).width));
  const height = lines.length * size * LINE_SPACING;
  const [cos, sin] = [Math.cos, Math.sin].map((ratio) => Math.abs(ratio(toRadians(rotation))));
  return { width: width * cos + height * sin, height: width * sin + height * cos };
}

type TextStyle = Partial<
  Pick<TextMark, "x_anchor" | "y_anchor" | "rotation" | "font_size" | "color">
> & { maxWidth?: number };

/** Draws `text` with the anchor of its bounding box, by default the centre, at `x` and `y`. */
export function drawText(context: Context, text: string, x: number, y: number, style: TextStyle) {
  const { x_anchor = 0.5, y_anchor = 0.5, rotation = 0, font_size = FONT_SIZE } = style;
  const { width, height } = measureText(context, text, rotation, font_size);
  const lines = text.split("\n");
  context.save();
  context.translate(x + (0.5 - x_anchor) * width, y - (0.5 - y_anchor) * height);
  context.rotate(-toRadians(rotation));
  context.fillStyle = style.color ?? "black";
  context.textAlign = "center";
  context.textBaseline = "middle";
  for (const [index, line] of lines.entries()) {
    const offset = (index - (lines.length - 1) / 2) * font_size * LINE_SPACING;
    context.fillText(line, 0, offset, style.maxWidth);
  }
  context.restore();
}

function* drawPath(context: Context, mark: PathMark, box: Box): PaintSteps {
  const { xs, ys } = mark;
  const isFilled = !mark.fill.endsWith("00");
  context.strokeStyle = mark.stroke;
  context.fillStyle = mark.fill;
  context.lineWidth = mark.line_width;
  context.lineJoin = "round";
  context.setLineDash(mark.dashes);
  context.beginPath();
  for (let index = 0; index <= xs.length; index++) {
    const [x, y] = [toCanvasX(box, xs[index]), toCanvasY(box, ys[index])];
    const isGap = Number.isNaN(x + y);
    const isStepEnd = (index + 1) % POINTS_PER_STEP === 0;
    if (!isGap) context.lineTo(x, y);
    if (isGap || (isStepEnd && !isFilled)) {
      if (isFilled) context.fill();
      context.stroke();
      context.beginPath();
      if (!isGap) context.moveTo(x, y);
    }
    if (isStepEnd) yield;
  }
}

function drawMarker(context: Context, shape: string, x: number, y: number, radius: number): void {
  const findCorner = (degrees: number, distance: number): [number, number] => [
    x + distance * Math.sin(toRadians(degrees)),
    y - distance * Math.cos(toRadians(degrees)),
  ];
  context.beginPath();
  const strokeAngles = MARKER_STROKES.get(shape);
  if (strokeAngles) {
    for (const angle of strokeAngles) {
      context.moveTo(...findCorner(angle, radius));
      context.lineTo(...findCorner(angle, -radius));
    }
    context.stroke();
    return;
  }
  const [cornerCount, firstAngle] = MARKER_POLYGONS.get(shape) ?? [0, 0];
  for (let corner = 0; corner < cornerCount; corner++) {
    const distance = radius * (shape === "*" && corner % 2 ? 0.55 : 1.3);
    context.lineTo(...findCorner(firstAngle + (360 * corner) / cornerCount, distance));
  }
  if (!cornerCount) context.arc(x, y, radius, 0, 2 * Math.PI);
  context.fill();
}

function* drawPoints(context: Context, mark: PointsMark, box: Box): PaintSteps {
  context.lineWidth = MARKER_LINE_WIDTH;
  for (let index = 0; index < mark.xs.length; index++) {
    const [red, green, blue, alpha] = mark.rgba.subarray(4 * index, 4 * index + 4);
    context.fillStyle = `rgb(${red} ${green} ${blue} / ${alpha / 255})`;
    context.strokeStyle = context.fillStyle;
    const [x, y] = [toCanvasX(box, mark.xs[index]), toCanvasY(box, mark.ys[index])];
    drawMarker(context, mark.shape, x, y, Math.max(0, (mark.diameters[index] + 1) / 2));
    if ((index + 1) % POINTS_PER_STEP === 0) yield;
  }
}

function drawImage(context: Context, { xs, ys, width, height, rgba }: ImageMark, box: Box): void {
  const canvas = Object.assign(document.createElement("canvas"), { width, height });
  getContext2d(canvas).putImageData(new ImageData(new Uint8ClampedArray(rgba), width), 0, 0);
  const xScale = ((xs[1] - xs[0]) * box.width) / width;
  const yScale = ((ys[0] - ys[1]) * box.height) / height;
  // Enlarged pixels stay sharp. Reduced ones are averaged, so that none is skipped.
  const minScale = Math.min(Math.abs(xScale), Math.abs(yScale));
  context.imageSmoothingEnabled = minScale * context.getTransform().a < 1;
  context.imageSmoothingQuality = "medium";
  context.transform(xScale, 0, 0, yScale, toCanvasX(box, xs[0]), toCanvasY(box, ys[0]));
  context.drawImage(canvas, 0, 0);
}

/** Draws `marks` in `box`. All but text is clipped to it. */
export function* drawMarks(context: Context, marks: readonly PlotMark[], box: Box): PaintSteps {
  for (const mark of marks) {
    if (mark.kind === "text") {
      const x = toCanvasX(box, mark.x) + mark.x_offset;
      drawText(context, mark.text, x, toCanvasY(box, mark.y) - mark.y_offset, mark);
    } else {
      context.save();
      context.beginPath();
      context.rect(box.left, box.top, box.width, box.height);
      context.clip();
      if (mark.kind === "path") yield* drawPath(context, mark, box);
      else if (mark.kind === "points") yield* drawPoints(context, mark, box);
      else drawImage(context, mark, box);
      context.restore();
    }
    yield;
  }
}
