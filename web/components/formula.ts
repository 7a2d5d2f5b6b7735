// TeX as MathML. Temml is downloaded when the first formula is shown.
import { html, type TemplateResult } from "lit/html.js";
import { createModuleLoader } from "../lib/lazy_import.ts";

const loadTemml = createModuleLoader("temml", () => import("temml"));

class FormulaElement extends HTMLElement {
  set tex(tex: string) {
    const displayMode = this.classList.contains("display");
    this.textContent = "…";
    loadTemml().then(
      ({ default: temml }) => temml.render(tex, this, { displayMode, wrap: "tex" }),
      () => this.replaceChildren(tex),
    );
  }
}
customElements.define("dl-formula", FormulaElement);

/** A formula for DOM that is not built from a template. */
export function createFormulaElement(tex: string, isDisplay: boolean): HTMLElement {
  const element = new FormulaElement();
  element.classList.toggle("display", isDisplay);
  element.tex = tex;
  return element;
}

/** A display formula. On a narrow screen it wraps at each `\qquad` in `tex`. */
export function renderFormula(tex: string): TemplateResult {
  const renderPart = (part: string) => html`<dl-formula class="display" .tex=${part}></dl-formula>`;
  return html`<p class="formulas">${tex.split("\\qquad").map(renderPart)}</p>`;
}

export function renderInlineFormula(tex: string): TemplateResult {
  return html`<dl-formula .tex=${tex}></dl-formula>`;
}
