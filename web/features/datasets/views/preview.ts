// A data set's sizes, and examples of each of its classes.
import { html, type TemplateResult } from "lit/html.js";
import { renderImage } from "../../../components/image.ts";
import { tCommon } from "../../../lib/i18n/translate.ts";
import type { ClassPreview, SplitCounts } from "../../../lib/worker/api.generated.ts";
import { t } from "../messages/index.ts";

export function formatDatasetSizes(side: number, classCount: number, counts: SplitCounts): string {
  return t("preview.sizes", { side, classes: classCount, ...counts });
}

function renderClassPreview({ name, counts, examples }: ClassPreview): TemplateResult {
  const imageLabel = tCommon("example_of", { label: name });
  return html`
    <li>
      <p><b>${name}</b> <span class="note">${t("preview.class_counts", counts)}</span></p>
      <div class="example-images">${examples.map((image) => renderImage(image, imageLabel))}</div>
    </li>`;
}

export function renderClassPreviews(classes: readonly ClassPreview[]): TemplateResult {
  return html`
    <ul class="class-previews" aria-label=${t("preview.label")}>
      ${classes.map(renderClassPreview)}
    </ul>`;
}
