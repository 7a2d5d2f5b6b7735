import { Directive, type DirectiveParameters, directive, type ElementPart } from "lit/directive.js";
import { noChange } from "lit/html.js";

class ScrollIntoViewDirective extends Directive {
  #previousKey: unknown;

  render(_key: unknown, _block?: ScrollLogicalPosition): void {}

  update({ element }: ElementPart, [key, block = "nearest"]: DirectiveParameters<this>): unknown {
    // Scrolling while the user draws would distort the stroke.
    if (key && key !== this.#previousKey && !document.querySelector("dl-pad:active")) {
      requestAnimationFrame(() => element.scrollIntoView({ block }));
    }
    this.#previousKey = key;
    return noChange;
  }
}

/** Scrolls an element into view when it appears, and whenever `key` changes to a truthy value. */
export const scrollIntoView = directive(ScrollIntoViewDirective);
