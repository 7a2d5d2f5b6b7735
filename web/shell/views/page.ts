import { html, nothing, type TemplateResult } from "lit/html.js";
import { renderLearnView } from "../../features/course/views/learn_view.ts";
import { isDrawingsTabActive } from "../../features/datasets/state/tabs.ts";
import { renderDataView } from "../../features/datasets/views/data_view.ts";
import { isCanvasUsedByProgram, renderCodeView } from "../../features/notebook/views/code_view.ts";
import { renderPhotoView } from "../../features/recognition/views/photo.ts";
import { renderReader } from "../../features/recognition/views/reader.ts";
import { renderTrainView } from "../../features/training/views/train_view.ts";
import { currentView, route, VIEWS, type View } from "../../lib/router.ts";
import { renderBanners } from "./banners.ts";
import { renderFooter } from "./footer.ts";
import { renderHeader } from "./header.ts";

interface ViewDefinition {
  /** Called for hidden views too, so that they can retain DOM state such as an editor's history. */
  render: (isVisible: boolean) => unknown;
  /** Whether the drawing canvas is shown beside the view. */
  hasCanvas: () => boolean;
}

/** The parts of Train that depend on the drawing, and so include the canvas when embedded. */
const EMBEDDED_PARTS_WITH_CANVAS = ["", "canvas", "weights", "walk"];

const VIEW_DEFINITIONS: Record<View, ViewDefinition> = {
  train: {
    render: renderTrainView,
    hasCanvas: () =>
      !route.value.isEmbedded || EMBEDDED_PARTS_WITH_CANVAS.includes(route.value.part),
  },
  photo: { render: renderPhotoView, hasCanvas: () => true },
  learn: { render: renderLearnView, hasCanvas: () => false },
  code: { render: renderCodeView, hasCanvas: () => isCanvasUsedByProgram.value },
  data: { render: renderDataView, hasCanvas: () => isDrawingsTabActive.value },
};

function renderView(view: View): TemplateResult {
  const isVisible = view === currentView.value;
  // Train consists of several cards, each of which is an item of the page's grid.
  const className = view === "train" ? "display-contents" : "card stack";
  return html`
    <div class=${className} ?hidden=${!isVisible}>${VIEW_DEFINITIONS[view].render(isVisible)}</div>`;
}

export function renderPage(): TemplateResult {
  const { view, part, isEmbedded } = route.value;
  return html`
    ${renderHeader()}
    ${renderBanners()}
    <main data-view=${view} data-part=${part} ?data-embedded=${isEmbedded}>
      ${VIEW_DEFINITIONS[view].hasCanvas() ? renderReader() : nothing}
      ${VIEWS.map(renderView)}
    </main>
    ${renderFooter()}`;
}
