// The canvas that the user draws on with a mouse, a finger or a pen.
import { CanvasElement, getContext2d } from "../../../components/canvas_element.ts";
import { type ImageSource, paintImage } from "../../../components/image.ts";
import { getThemeColor } from "../../../components/theme.ts";
import { PAD_SIZE, type Stroke } from "../state/canvas.ts";

/** In the units of `PAD_SIZE`. */
const PEN_WIDTH = 11;
/** Coordinates are rounded to tenths, which keeps saved drawings small. */
const COORDINATE_PRECISION = 10;
/** An image that is enlarged this much or more shows its pixels. */
const MIN_PIXELATED_SCALE = 2;

/** Receives each stroke in the coordinates of `PAD_SIZE`. */
export interface StrokeListener {
  beginStroke(point: Stroke): void;
  extendStroke(coordinates: Stroke): void;
  endStroke(): void;
}

/** The pad shows `image` if there is one, and `strokes` otherwise. */
export interface PadContent {
  strokes: readonly Stroke[];
  image?: ImageSource;
}

function drawStrokes(context: CanvasRenderingContext2D, strokes: readonly Stroke[]): void {
  context.strokeStyle = getThemeColor("text");
  context.lineWidth = PEN_WIDTH;
  context.lineCap = "round";
  context.lineJoin = "round";
  for (const stroke of strokes) {
    context.beginPath();
    context.moveTo(stroke[0] + 0.01, stroke[1]); // a path of length 0 would leave no dot
    for (let index = 0; index < stroke.length; index += 2) {
      context.lineTo(stroke[index], stroke[index + 1]);
    }
    context.stroke();
  }
}

function drawCenteredImage(context: CanvasRenderingContext2D, image: HTMLCanvasElement): void {
  const scale = Math.min(PAD_SIZE.width / image.width, PAD_SIZE.height / image.height);
  const width = image.width * scale;
  const height = image.height * scale;
  const left = (PAD_SIZE.width - width) / 2;
  const top = (PAD_SIZE.height - height) / 2;
  context.imageSmoothingEnabled = scale < MIN_PIXELATED_SCALE;
  context.drawImage(image, left, top, width, height);
}

class PadElement extends CanvasElement {
  listener: StrokeListener | undefined;
  #canvas = document.createElement("canvas");
  #imageCanvas = document.createElement("canvas");
  #content: PadContent = { strokes: [] };
  /** Only the first pointer draws, so that a resting palm does not. */
  #activePointerId: number | undefined;

  constructor() {
    super();
    this.#canvas.dataset.testid = "canvas";
    this.#canvas.onpointerdown = (event) => this.#handlePointerDown(event);
    this.#canvas.onpointermove = (event) => this.#handlePointerMove(event);
    this.#canvas.onpointerup = (event) => this.#handlePointerEnd(event);
    this.#canvas.onpointercancel = (event) => this.#handlePointerEnd(event);
  }

  set content(content: PadContent) {
    if (content.strokes === this.#content.strokes && content.image === this.#content.image) return;
    if (content.image) paintImage(this.#imageCanvas, content.image);
    this.#content = content;
    this.paint();
  }

  override connectedCallback(): void {
    super.connectedCallback();
    this.append(this.#canvas);
  }

  paint(): void {
    const scale = (this.contentWidth * devicePixelRatio) / PAD_SIZE.width;
    this.#canvas.width = PAD_SIZE.width * scale;
    this.#canvas.height = PAD_SIZE.height * scale;
    const context = getContext2d(this.#canvas);
    context.scale(scale, scale);
    if (this.#content.image) drawCenteredImage(context, this.#imageCanvas);
    else drawStrokes(context, this.#content.strokes);
  }

  #handlePointerDown(event: PointerEvent): void {
    if (this.#activePointerId !== undefined || event.button !== 0) return;
    this.#activePointerId = event.pointerId;
    if (event.isTrusted) this.#canvas.setPointerCapture(event.pointerId);
    this.listener?.beginStroke(this.#getPadPoint(event));
  }

  #handlePointerMove(event: PointerEvent): void {
    if (event.pointerId !== this.#activePointerId) return;
    // Coalesced events exist only in a secure context.
    const coalescedEvents = event.getCoalescedEvents?.() ?? [];
    const moves = coalescedEvents.length ? coalescedEvents : [event];
    this.listener?.extendStroke(moves.flatMap((move) => this.#getPadPoint(move)));
  }

  #handlePointerEnd(event: PointerEvent): void {
    if (event.pointerId !== this.#activePointerId) return;
    this.#activePointerId = undefined;
    this.listener?.endStroke();
  }

  #getPadPoint({ clientX, clientY }: PointerEvent): Stroke {
    const { left, top, width } = this.#canvas.getBoundingClientRect();
    const scale = (PAD_SIZE.width * COORDINATE_PRECISION) / width;
    const offsets = [clientX - left, clientY - top];
    return offsets.map((offset) => Math.round(offset * scale) / COORDINATE_PRECISION);
  }
}
customElements.define("dl-pad", PadElement);
