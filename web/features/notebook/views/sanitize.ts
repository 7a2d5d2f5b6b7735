// Untrusted HTML as DOM nodes that cannot run a script, make a request or restyle the page.
import DOMPurify from "dompurify";
import { t } from "../messages/cells/index.ts";

const ALLOWED_TAGS = `a abbr b blockquote br caption center cite code dd del details div dl dt em
  figcaption figure font h1 h2 h3 h4 h5 h6 hr i img ins kbd li mark ol p pre q s samp small span
  strike strong sub summary sup table tbody td tfoot th thead tr tt u ul var`.split(/\s+/);
/** Without `class`, `id` and `style`, content cannot imitate or cover the page's controls. */
const ALLOWED_ATTR = "align alt color colspan height href open rowspan src start title width".split(
  " ",
);
/** DOMPurify's default list lacks `attachment:`. Links and images are restricted further below. */
const ALLOWED_URI_REGEXP = /^(?:https?:|mailto:|attachment:|[^:]*$)/i;
const EXTERNAL_URL_PATTERN = /^(https?|mailto):/i;

/** Returns a `data:` URL for the `src` of an image, or `undefined` if there is no such image. */
export type ImageResolver = (source: string) => Promise<string | undefined>;

/** Jupyter's anchor of a heading is its text with hyphens for spaces, and GitHub's is lower case. */
function normalizeAnchor(text: string): string {
  return text.toLowerCase().replace(/[^\p{L}\p{N}]/gu, "");
}

function scrollToHeading(link: Element, fragment: string): void {
  const anchor = normalizeAnchor(new URLSearchParams(`anchor=${fragment}`).get("anchor") ?? "");
  const headings = link.closest(".notebook")?.querySelectorAll("h1, h2, h3, h4, h5, h6") ?? [];
  [...headings]
    .find((heading) => normalizeAnchor(heading.textContent) === anchor)
    ?.scrollIntoView();
}

function restrictLink(link: HTMLAnchorElement): void {
  const href = link.getAttribute("href") ?? "";
  if (EXTERNAL_URL_PATTERN.test(href)) {
    link.target = "_blank";
    link.rel = "noopener noreferrer";
  } else if (href.startsWith("#")) {
    // The URL's fragment is the page's route, so the link must not change it.
    link.setAttribute("href", "#code");
    link.addEventListener("click", (event) => {
      event.preventDefault();
      scrollToHeading(link, href.slice(1));
    });
  } else {
    link.removeAttribute("href");
  }
}

/** Replaces `image` with a note, which links to it if it is remote. */
function replaceWithPlaceholder(image: HTMLImageElement, source: string): void {
  const isRemote = EXTERNAL_URL_PATTERN.test(source);
  const placeholder = document.createElement(isRemote && !image.closest("a") ? "a" : "span");
  const name = image.alt || source;
  placeholder.className = "note";
  placeholder.textContent = t(isRemote ? "image.remote" : "image.missing", { name });
  if (placeholder instanceof HTMLAnchorElement) {
    placeholder.href = source;
    restrictLink(placeholder);
  }
  image.replaceWith(placeholder);
}

async function restrictImage(image: HTMLImageElement, resolveImage?: ImageResolver): Promise<void> {
  const source = image.getAttribute("src") ?? "";
  image.alt ||= "";
  if (source.startsWith("data:image/")) return;
  image.removeAttribute("src");
  const dataUrl = await resolveImage?.(source).catch(() => undefined);
  if (dataUrl) image.src = dataUrl;
  else replaceWithPlaceholder(image, source);
}

export function sanitizeHtml(untrustedHtml: string, resolveImage?: ImageResolver): HTMLElement {
  // The fragment belongs to an inert document, so its images are not requested until it is adopted.
  const sanitized = DOMPurify.sanitize(untrustedHtml, {
    ALLOWED_TAGS,
    ALLOWED_ATTR,
    ALLOWED_URI_REGEXP,
    ALLOW_ARIA_ATTR: false,
    ALLOW_DATA_ATTR: false,
    RETURN_DOM_FRAGMENT: true,
  });
  const fragment = sanitized ?? new DocumentFragment();
  for (const link of fragment.querySelectorAll("a")) restrictLink(link);
  for (const image of fragment.querySelectorAll("img")) restrictImage(image, resolveImage);
  const container = document.createElement("div");
  container.className = "rich-text";
  container.append(fragment);
  return container;
}
