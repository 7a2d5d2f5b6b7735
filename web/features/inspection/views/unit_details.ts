// The weighted sum of the unit that is selected in the diagram.
import { html, type TemplateResult } from "lit/html.js";
import { renderButton } from "../../../components/buttons.ts";
import { renderCaptionedImage } from "../../../components/image.ts";
import { scrollIntoView } from "../../../components/scroll_into_view.ts";
import { formatNumber } from "../../../lib/i18n/format.ts";
import { tCommon, translateTerm } from "../../../lib/i18n/translate.ts";
import { getHref } from "../../../lib/router.ts";
import type {
  DenseUnitDetails,
  OtherUnitDetails,
  UnitPosition,
} from "../../../lib/worker/api.generated.ts";
import { t } from "../messages/index.ts";
import { selectedUnit, selectUnit, unitQuery } from "../state/diagram.ts";

/** Rounds to three decimal places, so that the terms visibly add up. */
function formatTerm(value: number): string {
  return formatNumber(Math.round(1000 * value) / 1000, 6);
}

function renderWeightedSum(unit: DenseUnitDetails, position: UnitPosition): TemplateResult {
  const renderFactor = (name: "inputs" | "weights" | "products") =>
    renderCaptionedImage(unit[name], t(`unit.${name}`), t(`unit.${name}`));
  const title =
    unit.output_name === undefined
      ? t("unit.name", { layer: position.layer_number, unit: position.unit_index })
      : t("unit.output", { name: unit.output_name });
  const explanation = t("unit.sum", {
    count: unit.input_count,
    sum: formatTerm(unit.product_sum),
    bias: formatTerm(unit.bias),
    z: formatTerm(unit.z),
    a: formatTerm(unit.a),
    g: translateTerm(unit.activation_name),
  });
  return html`
    <div class="row compact product">
      ${renderFactor("inputs")}×${renderFactor("weights")}=${renderFactor("products")}
    </div>
    <p role="status"><b>${title}</b> ${explanation}</p>`;
}

function renderLayerNote({ kind }: OtherUnitDetails): TemplateResult {
  if (kind === "other") return html`<p>${t("unit.no_weights")}</p>`;
  return html`<p>
    ${t("unit.filter")} <a href=${getHref("train", "weights")}>${t("unit.see_feature_maps")}</a>
  </p>`;
}

/** Returns undefined if no unit of the displayed network is selected. */
export function renderUnitDetails(): TemplateResult | undefined {
  const { data: unit, request } = unitQuery.value;
  if (!selectedUnit.value || !unit || !request) return undefined;
  const [, position] = request.arguments;
  return html`
    <div class="caption unit-sum" data-testid="unit-sum" ${scrollIntoView(position)}>
      ${unit.kind === "dense" ? renderWeightedSum(unit, position) : renderLayerNote(unit)}
      ${renderButton("×", () => selectUnit(undefined), {
        className: "small",
        ariaLabel: tCommon("dismiss"),
      })}
    </div>`;
}
