// Images as `data:` URLs. In an <img>, an SVG can neither run a script nor make a request.
import { type Cell, joinLines, type MimeBundle } from "../state/notebook_format.ts";
import { readProjectFile } from "../state/projects.ts";
import type { ImageResolver } from "./sanitize.ts";

const SVG_TYPE = "image/svg+xml";
const IMAGE_TYPES = ["image/png", "image/jpeg", "image/gif", "image/webp", SVG_TYPE];
const ATTACHMENT_PREFIX = "attachment:";

export function getImageUrl(bundle: MimeBundle): string | undefined {
  const mimeType = IMAGE_TYPES.find((type) => bundle[type]);
  if (!mimeType) return undefined;
  const content = joinLines(bundle[mimeType]);
  // An SVG is text in an output, and base64 in an attachment.
  return mimeType === SVG_TYPE && content.includes("<")
    ? `data:${mimeType},${encodeURIComponent(content.toWellFormed())}`
    : `data:${mimeType};base64,${content}`;
}

/** Resolves the attachments of `cell`, and project files relative to `notebookPath`. */
export function createImageResolver(
  projectId: string,
  notebookPath: string,
  cell: Cell,
): ImageResolver {
  return async (source) => {
    if (source.startsWith(ATTACHMENT_PREFIX)) {
      const name = source.slice(ATTACHMENT_PREFIX.length);
      const bundle = cell.attachments?.[name] ?? cell.attachments?.[decodeURIComponent(name)];
      return bundle && getImageUrl(bundle);
    }
    const notebookUrl = `file:///${notebookPath.split("/").map(encodeURIComponent).join("/")}`;
    const url = new URL(source, notebookUrl);
    if (url.protocol !== "file:" || url.host) return undefined;
    const path = decodeURIComponent(url.pathname.slice(1));
    const bytes = await readProjectFile(projectId, path);
    // Browsers detect a raster format from its bytes, whatever the declared type.
    return getImageUrl({ [/\.svg$/i.test(path) ? SVG_TYPE : "image/png"]: bytes.toBase64() });
  };
}
