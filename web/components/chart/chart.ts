// A line chart with one y axis.
import { html, nothing, type TemplateResult } from "lit/html.js";
import uPlot from "uplot";
import "uplot/dist/uPlot.min.css";
import { language } from "../../lib/i18n/language.ts";
import { CanvasElement } from "../canvas_element.ts";
import { getThemeColor } from "../theme.ts";
import { createPlotOptions } from "./options.ts";
import type { ChartSpec } from "./spec.ts";

/** Aligns all series on one x column. Values that cannot be plotted become gaps. */
function alignSeries({ series, yScale }: ChartSpec): uPlot.AlignedData {
  const toPlottable = (y: number) => (Number.isFinite(y) && (y > 0 || yScale !== "log") ? y : null);
  return uPlot.join(series.map(({ xs, ys }) => [Array.from(xs), Array.from(ys, toPlottable)]));
}

export class ChartElement extends CanvasElement {
  plot: uPlot | undefined;
  #spec: ChartSpec | undefined;
  /** Everything that uPlot cannot change in an existing plot, as JSON. */
  #layoutKey = "";
  #plottedColumns: ArrayLike<number>[] = [];
  // The legend's height depends on the font, so the plot takes the remaining height.
  #heightObserver = new ResizeObserver(() => {
    const height = this.clientHeight - (this.querySelector(".u-legend")?.clientHeight ?? 0);
    if (height > 0 && this.contentWidth) this.plot?.setSize({ width: this.contentWidth, height });
  });

  get spec(): ChartSpec | undefined {
    return this.#spec;
  }

  set spec(spec: ChartSpec) {
    this.#spec = spec;
    const markerX = spec.scrubber?.x;
    this.style.minHeight = spec.height ? `${spec.height / 16}rem` : "";
    this.style.setProperty("--marker-position", `${(100 * (markerX ?? 0)) / (spec.xMax ?? 1)}%`);
    this.classList.toggle("has-marker", markerX !== undefined);
    this.paint();
  }

  disconnectedCallback(): void {
    super.disconnectedCallback();
    this.#heightObserver.disconnect();
    this.plot?.destroy();
    this.#layoutKey = "";
  }

  paint(): void {
    const spec = this.#spec;
    if (!spec || !this.contentWidth || !this.isConnected) return;
    const seriesStyles = spec.series.map(({ xs, ys, bandRadii, ...style }) => style);
    const layoutKey = JSON.stringify([
      this.contentWidth,
      getThemeColor("grid"),
      language.peek(),
      { ...spec, series: seriesStyles, scrubber: undefined },
    ]);
    const columns = spec.series.map(({ ys }) => ys);
    const hasNewData = columns.some((ys, index) => ys !== this.#plottedColumns[index]);
    this.#plottedColumns = columns;
    if (layoutKey !== this.#layoutKey) this.#createPlot(spec);
    else if (hasNewData) this.plot?.setData(alignSeries(spec));
    this.#layoutKey = layoutKey;
  }

  #createPlot(spec: ChartSpec): void {
    this.plot?.destroy();
    const options = createPlotOptions(this.contentWidth, () => this.#spec ?? spec);
    this.plot = new uPlot(options, alignSeries(spec), this);
    this.#listenForDrags(this.plot);
    this.#heightObserver.disconnect();
    if (spec.height) return;
    for (const element of [this, ...this.querySelectorAll(".u-legend")]) {
      this.#heightObserver.observe(element);
    }
  }

  #listenForDrags(plot: uPlot): void {
    const handlePointer = (event: PointerEvent) => {
      const scrubber = this.#spec?.scrubber;
      const mayBeScrolling = event.type === "pointerdown" && event.pointerType === "touch";
      if (!scrubber || !event.buttons || mayBeScrolling) return;
      if (event.isTrusted) plot.over.setPointerCapture(event.pointerId);
      scrubber.onDrag(plot.posToVal(event.clientX - plot.over.getBoundingClientRect().x, "x"));
    };
    plot.over.addEventListener("pointerdown", handlePointer);
    plot.over.addEventListener("pointermove", handlePointer);
  }
}
customElements.define("dl-chart", ChartElement);

export function renderChart(spec: ChartSpec): TemplateResult {
  return html`<dl-chart
    role="img"
    data-testid=${spec.testId ?? nothing}
    aria-label=${spec.title}
    .spec=${spec}
  ></dl-chart>`;
}
