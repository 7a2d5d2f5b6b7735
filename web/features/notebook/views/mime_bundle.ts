// Rich output. JavaScript and widgets are never rendered, so their bundles show their plain text.
import { html, nothing } from "lit/html.js";
import { t } from "../messages/cells/index.ts";
import { joinLines, type MimeBundle } from "../state/notebook_format.ts";
import { getImageUrl } from "./cell_images.ts";
import { createMarkdownElement } from "./markdown.ts";
import { sanitizeHtml } from "./sanitize.ts";

/** Renders the richest safe representation in `bundle`. It parses HTML, so wrap it in `guard`. */
export function renderMimeBundle(bundle: MimeBundle): unknown {
  const plainText = joinLines(bundle["text/plain"]);
  const imageUrl = getImageUrl(bundle);
  if (imageUrl) {
    const description = plainText || t("image.output");
    return html`<figure class="saved-figure" data-testid="figure">
      <img src=${imageUrl} alt=${description} />
    </figure>`;
  }
  const untrustedHtml = joinLines(bundle["text/html"]);
  const element = untrustedHtml ? sanitizeHtml(untrustedHtml) : undefined;
  if (element?.textContent.trim() || element?.querySelector("img")) {
    return html`<div data-testid="code-output">${element}</div>`;
  }
  const markdown = joinLines(bundle["text/markdown"] ?? bundle["text/latex"]);
  if (markdown) return createMarkdownElement(markdown);
  return plainText ? html`<pre data-testid="code-output">${plainText}</pre>` : nothing;
}
