// A notebook's Markdown. Unlike the course's, it is untrusted and may contain HTML.
import { marked } from "marked";
import { createFormulaElement } from "../../../components/formula.ts";
import { extractMath, MATH_PLACEHOLDER_PATTERN, type MathSpan } from "./markdown_math.ts";
import { type ImageResolver, sanitizeHtml } from "./sanitize.ts";

function insertFormulas(container: HTMLElement, spans: readonly MathSpan[]): void {
  const walker = document.createTreeWalker(container, NodeFilter.SHOW_TEXT);
  const textNodes: Text[] = [];
  while (walker.nextNode()) textNodes.push(walker.currentNode as Text);
  for (const node of textNodes) {
    // The captured indexes are at the odd positions.
    const parts = node.data.split(MATH_PLACEHOLDER_PATTERN);
    if (parts.length === 1) continue;
    const isCode = node.parentElement?.closest("code, pre");
    const replacements = parts.map((part, position) => {
      const span = position % 2 ? spans[Number(part)] : undefined;
      if (!span) return part;
      return isCode ? span.raw : createFormulaElement(span.tex, span.isDisplay);
    });
    node.replaceWith(...replacements);
  }
}

export function createMarkdownElement(source: string, resolveImage?: ImageResolver): HTMLElement {
  const { markdown, spans } = extractMath(source);
  const untrustedHtml = marked.parse(markdown, { async: false });
  const container = sanitizeHtml(untrustedHtml, resolveImage);
  if (spans.length) insertFormulas(container, spans);
  return container;
}
