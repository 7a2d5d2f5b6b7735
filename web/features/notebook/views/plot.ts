// A program's figure: a grid of <dl-plot> elements, or a PNG image. As in matplotlib, the
// background is white in either theme, so that each colour is the one that the program chose.
import { styleMap } from "lit/directives/style-map.js";
import { html, nothing, type TemplateResult } from "lit/html.js";
import { CanvasElement } from "../../../components/canvas_element.ts";
import type { FigureData, PlotData } from "../../../lib/worker/api.generated.ts";
import { t } from "../messages/index.ts";
import { drawPlot, layOutPlot } from "./plot_axes.ts";
import { drawText, measureText } from "./plot_marks.ts";
import { type PaintSteps, schedulePainting } from "./plot_scheduler.ts";

// In CSS pixels.
const MIN_FIGURE_WIDTH = 200;
const MAX_FIGURE_WIDTH = 1400;
const MIN_CHART_HEIGHT = 190;
const MIN_IMAGE_HEIGHT = 70;
const MAX_PLOT_HEIGHT = 900;
const MAX_CANVAS_HEIGHT = 8000;
const FIGURE_TITLE_FONT_SIZE = 16;
const MAX_PIXEL_RATIO = 2;

/** Returns a context that draws on the CPU, where `schedulePainting` can measure its cost. */
function createContext(): CanvasRenderingContext2D {
  const canvas = document.createElement("canvas");
  return canvas.getContext("2d", { willReadFrequently: true }) as CanvasRenderingContext2D;
}

function resetCanvas(context: CanvasRenderingContext2D, width: number, height: number, ratio = 1) {
  context.canvas.width = Math.ceil(width * ratio);
  context.canvas.height = Math.ceil(Math.min(height, MAX_CANVAS_HEIGHT) * ratio);
  context.fillStyle = "white";
  context.fillRect(0, 0, context.canvas.width, context.canvas.height);
  context.scale(ratio, ratio);
}

function getFigureWidth(figure: FigureData): number {
  return Math.min(Math.max(figure.width, MIN_FIGURE_WIDTH), MAX_FIGURE_WIDTH);
}

/** Returns the height that gives `plot` the proportions of its grid area at `width`. */
function getPreferredHeight(figure: FigureData, plot: PlotData, width: number): number {
  const areaWidth = (figure.width * plot.column_span) / figure.column_count;
  const areaHeight = (figure.height * plot.row_span) / figure.row_count;
  const minHeight = plot.box_aspect ? MIN_IMAGE_HEIGHT : MIN_CHART_HEIGHT;
  const height = areaHeight * Math.min(1, width / areaWidth);
  return Math.min(Math.max(height, minHeight), MAX_PLOT_HEIGHT);
}

interface PlotSource {
  figure: FigureData;
  plot: PlotData;
}

/** Paints only while it is in or near the viewport, and shows a drawing once it is complete. */
class PlotElement extends CanvasElement {
  #source: PlotSource | undefined;
  #painted: { plot: PlotData; width: number } | undefined;
  #steps: PaintSteps | undefined;
  #isVisible = false;
  #intersectionObserver = new IntersectionObserver(
    (entries) => {
      this.#isVisible = entries[entries.length - 1].isIntersecting;
      if (this.#isVisible) this.paint();
      else this.#steps?.return();
    },
    { rootMargin: "50%" },
  );

  set source(source: PlotSource) {
    this.#source = source;
    this.paint();
  }

  connectedCallback(): void {
    super.connectedCallback();
    if (!this.firstChild) this.append(document.createElement("canvas"));
    this.#intersectionObserver.observe(this);
  }

  disconnectedCallback(): void {
    super.disconnectedCallback();
    this.#intersectionObserver.disconnect();
    this.#isVisible = false;
    this.#steps?.return();
  }

  *#drawLatest(context: CanvasRenderingContext2D): PaintSteps {
    const width = this.contentWidth;
    if (!this.#source || !this.#isVisible || !width) return;
    const { figure, plot } = this.#source;
    const layout = layOutPlot(context, plot, width, getPreferredHeight(figure, plot, width));
    resetCanvas(context, width, layout.height, Math.min(devicePixelRatio, MAX_PIXEL_RATIO));
    yield* drawPlot(context, plot, layout);
    this.replaceChildren(context.canvas);
    this.#painted = { plot, width };
  }

  /** A drawing in progress is finished first, so that a fast animation still shows frames. */
  paint(): void {
    const width = this.contentWidth;
    if (!this.#source || !this.#isVisible || !width || this.#steps) return;
    if (this.#painted?.plot === this.#source.plot && this.#painted.width === width) return;
    const context = createContext();
    this.#steps = this.#drawLatest(context);
    void schedulePainting(context, this.#steps).then(() => {
      this.#steps = undefined;
      this.paint();
    });
  }
}
customElements.define("dl-plot", PlotElement);

function renderPlot(figure: FigureData, plot: PlotData): TemplateResult {
  const legendLabels = plot.legend.map(({ label }) => label);
  const texts = [plot.title, plot.x_axis.label, plot.y_axis.label, ...legendLabels];
  const label = texts.filter(Boolean).join(", ") || t("output.figure");
  const style = styleMap({
    "--row": `${plot.row + 1} / span ${plot.row_span}`,
    "--column": `${plot.column + 1} / span ${plot.column_span}`,
  });
  return html`<figure data-testid="figure" style=${style}>
    <dl-plot role="img" aria-label=${label} .source=${{ figure, plot }}></dl-plot>
  </figure>`;
}

export function renderFigure(figure: FigureData): TemplateResult {
  const hasAxes = figure.plots.some((plot) => !plot.box_aspect || plot.colorbar);
  const style = styleMap({
    "--columns": figure.column_count,
    "max-width": `${getFigureWidth(figure)}px`,
  });
  return html`<div class="plot-figure" style=${style}>
    ${figure.title ? html`<p>${figure.title}</p>` : nothing}
    <div class="subplots ${hasAxes ? "has-axes" : ""}">
      ${figure.plots.map((plot) => renderPlot(figure, plot))}
    </div>
  </div>`;
}

function* drawFigure(context: CanvasRenderingContext2D, figure: FigureData): PaintSteps {
  const width = getFigureWidth(figure);
  const columnWidth = width / figure.column_count;
  const layouts = [];
  for (const plot of figure.plots) {
    const plotWidth = columnWidth * plot.column_span;
    layouts.push(layOutPlot(context, plot, plotWidth, getPreferredHeight(figure, plot, plotWidth)));
    yield;
  }
  const rowHeights = layouts.map(({ height }, index) => height / figure.plots[index].row_span);
  const rowHeight = Math.max(1, ...rowHeights);
  const titleHeight = measureText(context, figure.title, 0, FIGURE_TITLE_FONT_SIZE).height;
  const height = titleHeight + rowHeight * figure.row_count;
  const ratio = Math.min(1, MAX_CANVAS_HEIGHT / height);
  resetCanvas(context, width * ratio, height * ratio);
  context.scale(ratio, ratio);
  drawText(context, figure.title, width / 2, titleHeight / 2, {
    font_size: FIGURE_TITLE_FONT_SIZE,
  });
  for (const [index, plot] of figure.plots.entries()) {
    context.save();
    context.translate(plot.column * columnWidth, titleHeight + plot.row * rowHeight);
    yield* drawPlot(context, plot, layouts[index]);
    context.restore();
  }
}

export async function renderFigureToPng(figure: FigureData): Promise<Blob> {
  const context = createContext();
  await schedulePainting(context, drawFigure(context, figure));
  const blob = await new Promise<Blob | null>((resolve) => context.canvas.toBlob(resolve));
  if (!blob) throw new Error(`Figure ${figure.id} could not be encoded as PNG.`);
  return blob;
}
