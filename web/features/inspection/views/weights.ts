// The Weights panel: feature maps and kernels, or the first layer's weights.
import { html, nothing, type TemplateResult } from "lit/html.js";
import { renderButton } from "../../../components/buttons.ts";
import { renderImage } from "../../../components/image.ts";
import { tCommon } from "../../../lib/i18n/translate.ts";
import type {
  ConvWeightImages,
  DenseWeightImages,
  KernelGrid,
} from "../../../lib/worker/api.generated.ts";
import { t } from "../messages/index.ts";
import { selectWeightsPage, weightsQuery } from "../state/weights.ts";
import { renderFeatureMaps } from "./feature_maps.ts";
import { renderQueryResult } from "./query_result.ts";

const MAX_KERNEL_WIDTH_PX = 64;

function renderKernelGrid(grid: KernelGrid): TemplateResult {
  const counts = { filters: grid.filter_count, channels: grid.channel_count };
  return html`
    <p><b>${grid.layer_name}</b> <span class="note">${t("weights.kernel_grid", counts)}</span></p>
    <div data-testid="filters" style="max-width:${MAX_KERNEL_WIDTH_PX * grid.filter_count}px">
      ${renderImage(grid.image, grid.layer_name, "wide")}
    </div>`;
}

function renderKernels({ layers }: ConvWeightImages): TemplateResult {
  return html`<p class="note">${t("weights.about_kernels")}</p>${layers.map(renderKernelGrid)}`;
}

function renderDenseWeights(page: DenseWeightImages): TemplateResult {
  const renderPageButton = (label: string, pageIndex: number) =>
    renderButton(label, () => selectWeightsPage(pageIndex), {
      className: "small",
      allowsRepeat: true,
      disabled: pageIndex < 0 || pageIndex >= page.page_count,
    });
  const pageButtons = [
    renderPageButton(tCommon("previous"), page.page_index - 1),
    renderPageButton(tCommon("next"), page.page_index + 1),
  ];
  const range = t("weights.unit_range", {
    first: page.first_unit_index + 1,
    last: page.first_unit_index + page.page_unit_count,
    total: page.total_unit_count,
  });
  return html`
    <p class="note">${t("weights.about_units")}</p>
    ${renderImage(page.image, t("weights.title"), "wide")}
    <div class="row" data-focus-group>
      <span class="note">${range}</span>
      ${page.page_count > 1 ? pageButtons : nothing}
    </div>`;
}

export function renderWeightsPanel(): TemplateResult {
  const weights = renderQueryResult(weightsQuery.value, (images) =>
    images.kind === "conv" ? renderKernels(images) : renderDenseWeights(images),
  );
  return html`${renderFeatureMaps()}${weights}`;
}
