import { html, nothing, type TemplateResult } from "lit/html.js";
import { renderButton } from "../../../components/buttons.ts";
import type { ImageSource } from "../../../components/image.ts";
import { tCommon } from "../../../lib/i18n/translate.ts";
import { t } from "../messages/index.ts";
import {
  beginStroke,
  canUndo,
  clearCanvas,
  extendStroke,
  type InputSource,
  inputSource,
  PAD_SIZE,
  saveDrawing,
  showTestExample,
  strokes,
  undoLastChange,
  visibleStrokes,
} from "../state/canvas.ts";
import type { CorrectedReading } from "../state/corrections.ts";
import { photo } from "../state/photo.ts";
import type { PadContent, StrokeListener } from "./pad_element.ts";
import "./pad_element.ts";
import { renderSymbolBoxes } from "./symbols.ts";

/** In the units of `PAD_SIZE`. It clears the width of the pen. */
const BOX_MARGIN = 10;
const STROKE_LISTENER: StrokeListener = { beginStroke, extendStroke, endStroke: saveDrawing };

function getPadImage(source: InputSource, reading?: CorrectedReading): ImageSource | undefined {
  if (source === "photo") return photo.value?.bitmap;
  return source === "example" ? reading?.symbols.at(0)?.image : undefined;
}

function renderHint(source: InputSource): TemplateResult | typeof nothing {
  if (source === "sample") return html`<span class="hint at-bottom">${t("canvas.hint")}</span>`;
  const isEmpty = source === "strokes" && !strokes.value.length;
  return isEmpty ? html`<span class="hint">${t("canvas.hint")}</span>` : nothing;
}

/** The drawing area. It shows `source`, with the boxes of `reading` if that is given. */
export function renderPad(reading?: CorrectedReading, source = inputSource.value): TemplateResult {
  const content: PadContent = {
    strokes: visibleStrokes.value,
    image: getPadImage(source, reading),
  };
  const hasBoxes = reading && source === "strokes";
  return html`
    <div class="pad">
      <dl-pad
        role="img"
        aria-label=${t("canvas.label")}
        .listener=${STROKE_LISTENER}
        .content=${content}
      ></dl-pad>
      ${hasBoxes ? renderSymbolBoxes(reading, PAD_SIZE, BOX_MARGIN) : nothing}
      ${renderHint(source)}
    </div>`;
}

export function renderPadButtons(): TemplateResult {
  const undoOptions = { testId: "undo", allowsRepeat: true, disabled: !canUndo.value };
  const exampleOptions = { testId: "test-digit", allowsRepeat: true };
  return html`
    <div class="row compact pad-buttons">
      ${renderButton(tCommon("clear"), clearCanvas, { testId: "clear" })}
      ${renderButton(t("canvas.undo"), undoLastChange, undoOptions)}
      ${renderButton(t("canvas.test_example"), showTestExample, exampleOptions)}
    </div>`;
}
