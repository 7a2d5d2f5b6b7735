// The boxes and buttons of the recognised symbols, for both the canvas and the photo.
import { html, nothing, type TemplateResult } from "lit/html.js";
import { formatPercent } from "../../../lib/i18n/format.ts";
import { t } from "../messages/index.ts";
import { inputSource, selectSymbol } from "../state/canvas.ts";
import type { CorrectedReading, CorrectedSymbol } from "../state/corrections.ts";
import { selectedSymbol } from "../state/reading.ts";

interface Size {
  width: number;
  height: number;
}

/** Positions `box`, enlarged by `margin`, in percent of `pageSize`. */
function getBoxStyle([left, top, right, bottom]: number[], pageSize: Size, margin: number): string {
  const fractions = {
    left: (left - margin) / pageSize.width,
    top: (top - margin) / pageSize.height,
    width: (right - left + 2 * margin) / pageSize.width,
    height: (bottom - top + 2 * margin) / pageSize.height,
  };
  return Object.entries(fractions)
    .map(([property, fraction]) => `${property}:${100 * fraction}%`)
    .join(";");
}

function getSymbolClasses(symbol: CorrectedSymbol): string {
  const isSelected = symbol === selectedSymbol.value;
  return `${symbol.doubtful ? "doubtful" : ""} ${isSelected ? "selected" : ""}`;
}

/**
 * Renders a box around each symbol, except a single drawn one, and around anything left out.
 * `pageSize` and `margin` are in the coordinates of the reading's boxes.
 */
export function renderSymbolBoxes(
  { symbols, left_out }: CorrectedReading,
  pageSize: Size,
  margin: number,
): TemplateResult {
  const renderSymbolBox = (symbol: CorrectedSymbol, index: number) =>
    html`<span
      class="box ${getSymbolClasses(symbol)}"
      style=${getBoxStyle(symbol.box, pageSize, margin)}
      @click=${() => selectSymbol(index)}
    ></span>`;
  const renderLeftOutBox = (box: number[]) =>
    html`<span
      class="box doubtful left-out"
      data-testid="left-out"
      title=${t("symbol.left_out")}
      style=${getBoxStyle(box, pageSize, margin)}
    ></span>`;
  const boxedSymbols = symbols.length > 1 || inputSource.value === "photo" ? symbols : [];
  return html`${boxedSymbols.map(renderSymbolBox)}${left_out.map(renderLeftOutBox)}`;
}

/** A button that shows a symbol's label and confidence, and selects it. */
export function renderSymbolButton(symbol: CorrectedSymbol, index: number): TemplateResult {
  const { correctedLabel, label, doubtful, confidence } = symbol;
  return html`<button
    type="button"
    class="symbol-button ${getSymbolClasses(symbol)}"
    data-testid="digit"
    aria-pressed=${symbol === selectedSymbol.value}
    title=${doubtful ? t("symbol.doubtful") : nothing}
    @click=${() => selectSymbol(index)}
  >
    <b>${correctedLabel ?? label}${doubtful ? "?" : ""}</b>
    ${correctedLabel ? t("symbol.corrected") : formatPercent(confidence, 0)}
  </button>`;
}
