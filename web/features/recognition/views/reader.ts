// The card with the canvas, the choice of network and its prediction.
import { html, nothing, type TemplateResult } from "lit/html.js";
import { renderButton } from "../../../components/buttons.ts";
import { renderError } from "../../../components/feedback.ts";
import { renderSelect } from "../../../components/inputs.ts";
import { tCommon } from "../../../lib/i18n/translate.ts";
import { runAction } from "../../../lib/notices.ts";
import { route } from "../../../lib/router.ts";
import { renderCorrection } from "../../datasets/views/correction.ts";
import { hasDiagramError } from "../../inspection/state/diagram.ts";
import { renderSaliency } from "../../inspection/views/saliency.ts";
import {
  displayedNetwork,
  isExternalNetworkGone,
  networkChoices,
  predictingNetwork,
  selectNetwork,
} from "../../training/state/networks.ts";
import { PRETRAINED_ID } from "../../training/state/workspace.ts";
import { t } from "../messages/index.ts";
import { inputSource } from "../state/canvas.ts";
import { reading, readingError, selectedSymbol } from "../state/reading.ts";
import { renderPad, renderPadButtons } from "./pad.ts";
import { renderOutputBars, renderPrediction } from "./prediction.ts";
import { renderSymbolButton } from "./symbols.ts";

function renderNetworkSelect(): TemplateResult {
  return renderSelect(
    t("network.label"),
    predictingNetwork.value.id,
    networkChoices.value.map(({ id, name }) => ({ value: id, label: name })),
    (id) => runAction(() => selectNetwork(id)),
    { testId: "network", className: "inline" },
  );
}

function renderUnloadedNetworkWarning(): TemplateResult {
  const options = { className: "small", ariaLabel: tCommon("dismiss") };
  return html`
    <div class="message warning banner" data-testid="guest-gone">
      <p>${t("network.unloaded")}</p>
      ${renderButton("×", () => selectNetwork(PRETRAINED_ID), options)}
    </div>`;
}

/** Whether Train's diagram already shows the input and outputs of the predicting network. */
function isShownInDiagram(): boolean {
  const { view, part, isEmbedded } = route.value;
  if (view !== "train" || (isEmbedded && part === "canvas")) return false;
  return displayedNetwork.value.id === predictingNetwork.value.id && !hasDiagramError.value;
}

/** In the Photo view the card has no canvas, and describes only a photo. */
export function renderReader(): TemplateResult {
  const hasPad = route.value.view !== "photo";
  const hasInput = hasPad || inputSource.value === "photo";
  const currentReading = hasInput ? reading.value : undefined;
  const symbol = hasInput ? selectedSymbol.value : undefined;
  const drawnSymbols = inputSource.value === "strokes" ? (currentReading?.symbols ?? []) : [];
  const showsDetails = !isShownInDiagram();
  return html`
    <section class="card stack reader" aria-label=${t("canvas.title")}>
      ${renderNetworkSelect()}
      ${hasPad ? [renderPad(currentReading), renderPadButtons()] : nothing}
      ${isExternalNetworkGone.value ? renderUnloadedNetworkWarning() : nothing}
      ${renderError(readingError.value)}
      ${renderPrediction(currentReading, symbol, showsDetails)}
      ${
        drawnSymbols.length > 1
          ? html`<div class="row compact">${drawnSymbols.map(renderSymbolButton)}</div>`
          : nothing
      }
      ${showsDetails ? renderOutputBars(currentReading, symbol) : nothing}
      <div class="stack questions">${renderSaliency()}${renderCorrection()}</div>
    </section>`;
}
