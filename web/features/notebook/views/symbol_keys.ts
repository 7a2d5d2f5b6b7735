// A row of the symbols that Python needs and that a phone's keyboard hides.
import { html, type TemplateResult } from "lit/html.js";
import { t } from "../messages/cells/index.ts";
import type { EditorElement } from "./editor.ts";

const INDENT = "    ";
const SYMBOLS = [INDENT, ...`()[]:=_.,"'+-*/@#<>{}%`];

/** @param editorSelector Selects the editor that receives the symbols, within the same `.stack`. */
export function renderSymbolKeys(editorSelector: string): TemplateResult {
  const insertSymbol = (event: Event, symbol: string) => {
    const container = (event.target as Element).closest(".stack");
    container?.querySelector<EditorElement>(editorSelector)?.insertText(symbol);
  };
  const renderKey = (symbol: string) => html`<button
    type="button"
    aria-label=${symbol === INDENT ? t("keys.indent") : symbol}
    @click=${(event: Event) => insertSymbol(event, symbol)}
  >${symbol === INDENT ? "⇥" : symbol}</button>`;
  // Cancelling `mousedown` leaves the focus in the editor, so the on-screen keyboard stays open.
  return html`<div
    class="symbol-keys"
    role="group"
    aria-label=${t("keys.label")}
    data-testid="symbol-keys"
    @mousedown=${(event: Event) => event.preventDefault()}
  >${SYMBOLS.map(renderKey)}</div>`;
}
