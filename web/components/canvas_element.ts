import { darkSchemeQuery } from "./theme.ts";

/** Base class of elements that paint a canvas, and repaint it on a resize or a change of theme. */
export abstract class CanvasElement extends HTMLElement {
  /** In CSS pixels. It is 0 while the element is hidden. */
  contentWidth = 0;
  #repaint = () => this.paint();
  #resizeObserver = new ResizeObserver(([{ contentRect }]) => {
    this.contentWidth = Math.floor(contentRect.width);
    requestAnimationFrame(this.#repaint);
  });

  connectedCallback(): void {
    darkSchemeQuery.addEventListener("change", this.#repaint);
    this.#resizeObserver.observe(this);
  }

  disconnectedCallback(): void {
    darkSchemeQuery.removeEventListener("change", this.#repaint);
    this.#resizeObserver.disconnect();
  }

  abstract paint(): void;
}

export function getContext2d(canvas: HTMLCanvasElement): CanvasRenderingContext2D {
  return canvas.getContext("2d") as CanvasRenderingContext2D;
}
