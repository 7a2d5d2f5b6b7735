import { html, type TemplateResult } from "lit/html.js";
import type { ByteImage } from "../lib/worker/api.generated.ts";
import { CanvasElement, getContext2d } from "./canvas_element.ts";
import { getThemeRgb } from "./theme.ts";

export type ImageSource = ByteImage | ImageBitmap | ImageData;

/** Images up to this width are enlarged without smoothing, so that each pixel can be seen. */
const MAX_PIXELATED_WIDTH = 500;
const MIDDLE_BYTE = 127.5;

/** Returns the RGBA colour of each byte value: a grey ramp, or a diverging map if `isSigned`. */
function createPalette(isSigned: boolean): Uint32Array {
  const [neutral, negative, positive] = ["neutral", "negative", "positive"].map(getThemeRgb);
  const rgba = new Uint8ClampedArray(4 * 256).fill(255);
  for (let value = 0; value < 256; value++) {
    const extreme = value < MIDDLE_BYTE ? negative : positive;
    const strength = Math.abs(value - MIDDLE_BYTE) / MIDDLE_BYTE;
    for (let channel = 0; channel < 3; channel++) {
      const blended = neutral[channel] + (extreme[channel] - neutral[channel]) * strength;
      rgba[4 * value + channel] = isSigned ? blended : value;
    }
  }
  return new Uint32Array(rgba.buffer);
}

function toImageData({ width, height, pixels, signed }: ByteImage): ImageData {
  const imageData = new ImageData(width, height);
  const palette = createPalette(signed);
  const colors = new Uint32Array(imageData.data.buffer);
  for (let index = 0; index < colors.length; index++) colors[index] = palette[pixels[index]];
  return imageData;
}

/** Resizes `canvas` to `source` and draws it. */
export function paintImage(canvas: HTMLCanvasElement, source: ImageSource): void {
  canvas.width = source.width;
  canvas.height = source.height;
  const context = getContext2d(canvas);
  if (source instanceof ImageBitmap) context.drawImage(source, 0, 0);
  else context.putImageData(source instanceof ImageData ? source : toImageData(source), 0, 0);
}

class ImageElement extends CanvasElement {
  #canvas = document.createElement("canvas");
  #source: ImageSource | undefined;

  set source(source: ImageSource | undefined) {
    if (source === this.#source) return;
    this.#source = source;
    this.paint();
  }

  paint(): void {
    if (!this.#source) {
      this.replaceChildren();
      return;
    }
    this.#canvas.classList.toggle("pixelated", this.#source.width <= MAX_PIXELATED_WIDTH);
    paintImage(this.#canvas, this.#source);
    if (!this.firstChild) this.append(this.#canvas);
  }
}
customElements.define("dl-image", ImageElement);

export function renderImage(
  source: ImageSource | undefined,
  label: string,
  className = "",
): TemplateResult {
  return html`<dl-image
    class=${className}
    role="img"
    aria-label=${label}
    .source=${source}
  ></dl-image>`;
}

export function renderCaptionedImage(
  source: ImageSource,
  caption: unknown,
  label: string,
  className = "",
): TemplateResult {
  return html`<figure class=${className}>
    ${renderImage(source, label)}<figcaption>${caption}</figcaption>
  </figure>`;
}
