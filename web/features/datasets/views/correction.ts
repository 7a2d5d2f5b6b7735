// The controls under the canvas that correct a prediction.
import { html, nothing, type TemplateResult } from "lit/html.js";
import { renderButton } from "../../../components/buttons.ts";
import { renderImage } from "../../../components/image.ts";
import { tCommon } from "../../../lib/i18n/translate.ts";
import { selectedSymbolIndex } from "../../recognition/state/canvas.ts";
import { correctReading, NO_SYMBOL_LABEL, reading } from "../../recognition/state/reading.ts";
import { t } from "../messages/index.ts";
import { canLabelCanvas, drawingOfCanvas, savedDrawings } from "../state/drawings.ts";
import type { Drawing } from "../state/serialization.ts";
import { renderLabelButtons } from "./label_buttons.ts";

/** These correct the text only. No network has an output for them, so no drawing is saved. */
const SIGNS = [...".,-+=×÷", NO_SYMBOL_LABEL];

function correctSelectedSymbol(sign: string): void {
  const lastIndex = (reading.peek()?.symbols.length ?? 0) - 1;
  correctReading(Math.min(selectedSymbolIndex.peek(), lastIndex), sign);
}

function renderSignButton(sign: string): TemplateResult {
  const label = sign === NO_SYMBOL_LABEL ? t("correction.no_symbol") : sign;
  return renderButton(label, () => correctSelectedSymbol(sign), {
    disabled: !canLabelCanvas.value,
  });
}

function renderThumbnail({ image, label }: Drawing): TemplateResult {
  return html`
    <div class="example-images">${renderImage(image, tCommon("example_of", { label }))}</div>`;
}

export function renderCorrection(): TemplateResult {
  const drawing = drawingOfCanvas.value;
  const status = drawing
    ? t("correction.saved", { label: drawing.label, count: savedDrawings.value.length })
    : t("correction.description");
  const labels = reading.value?.names ?? [];
  return html`
    <details data-testid="correction">
      <summary>${t("correction.title")}</summary>
      <div class="stack">
        ${renderLabelButtons(labels, { testId: "correct-to", isCorrection: true })}
        <div class="label-buttons" data-testid="correct-sign">${SIGNS.map(renderSignButton)}</div>
        <div class="row nowrap">
          ${drawing ? renderThumbnail(drawing) : nothing}
          <p class="note" role="status">${status}</p>
        </div>
      </div>
    </details>`;
}
