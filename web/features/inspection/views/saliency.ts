// Why the network made its prediction: a saliency map and the nearest training examples.
import { html, nothing, type TemplateResult } from "lit/html.js";
import { renderError } from "../../../components/feedback.ts";
import { renderCaptionedImage } from "../../../components/image.ts";
import { formatPercent } from "../../../lib/i18n/format.ts";
import { tCommon } from "../../../lib/i18n/translate.ts";
import type { PredictionExplanation } from "../../../lib/worker/api.generated.ts";
import { selectedSymbol } from "../../recognition/state/reading.ts";
import { t } from "../messages/index.ts";
import { explanationQuery, isSaliencyOpen, setSaliencyOpen } from "../state/saliency.ts";

function renderExplanation(explanation: PredictionExplanation): TemplateResult {
  const { symbol, saliency, uncentered, searched_count: searchedCount } = explanation;
  const legend = html`
    <span class="key positive"></span>${t("saliency.for", { label: symbol.label })}
    <span class="key negative"></span>${t("saliency.against")}`;
  const uncenteredCaption = t("saliency.uncentered", {
    label: uncentered.label,
    confidence: formatPercent(uncentered.confidence, 0),
  });
  const nearestCaption = searchedCount
    ? t("saliency.nearest_examples", { count: searchedCount })
    : t("saliency.no_examples");
  const nearestExamples = explanation.nearest_examples.map(({ image, label }) =>
    renderCaptionedImage(image, label, tCommon("example_of", { label })),
  );
  return html`
    <div class="gallery thirds">
      ${renderCaptionedImage(symbol.image, t("network_input"), t("network_input"))}
      ${renderCaptionedImage(saliency, legend, t("saliency.map"))}
      ${renderCaptionedImage(uncentered.image, uncenteredCaption, t("saliency.uncentered_image"))}
    </div>
    <p class="note">${nearestCaption}</p>
    <div class="gallery sixths">${nearestExamples}</div>`;
}

function renderSaliencyContent(): unknown {
  const symbol = selectedSymbol.value;
  if (!symbol) return html`<p class="note">${t("saliency.no_symbol")}</p>`;
  if (symbol.is_sign) return html`<p class="note">${t("saliency.sign")}</p>`;
  const { data, error } = explanationQuery.value;
  return data ? renderExplanation(data) : renderError(error);
}

function handleToggle({ newState }: ToggleEvent): void {
  setSaliencyOpen(newState === "open");
}

export function renderSaliency(): TemplateResult {
  return html`
    <details data-testid="why" ?open=${isSaliencyOpen.value} @toggle=${handleToggle}>
      <summary>${t("saliency.title")}</summary>
      <div class="stack">${isSaliencyOpen.value ? renderSaliencyContent() : nothing}</div>
    </details>`;
}
