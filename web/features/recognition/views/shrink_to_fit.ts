/**
 * Scales its only child down to its own width. It measures the rendered text, so it works in any
 * font. A transform does not change the observed sizes, so the observer cannot loop.
 */
class ShrinkToFitElement extends HTMLElement {
  #resizeObserver = new ResizeObserver(() => this.#updateScale());

  connectedCallback(): void {
    this.#resizeObserver.observe(this);
    if (this.firstElementChild) this.#resizeObserver.observe(this.firstElementChild);
  }

  disconnectedCallback(): void {
    this.#resizeObserver.disconnect();
  }

  #updateScale(): void {
    const contentWidth = this.firstElementChild?.clientWidth ?? 0;
    // Both widths are rounded to whole pixels, so the scale leaves one to spare.
    const scale = contentWidth > this.clientWidth ? (this.clientWidth - 1) / contentWidth : 1;
    this.style.setProperty("--fit-scale", String(scale));
  }
}
customElements.define("dl-shrink-to-fit", ShrinkToFitElement);
