// The layers that Start trains, with their shapes and the controls that edit them.
import { html, nothing, type TemplateResult } from "lit/html.js";
import { renderButton } from "../../../components/buttons.ts";
import { getEventValue } from "../../../components/inputs.ts";
import { renderTable } from "../../../components/table.ts";
import { formatExactNumber } from "../../../lib/i18n/format.ts";
import { translateTerm } from "../../../lib/i18n/translate.ts";
import type { LayerConfig, LayerSummary } from "../../../lib/worker/api.generated.ts";
import { t } from "../messages/index.ts";
import { type BuiltinLayerKind, insertLayer, LAYER_KINDS } from "../state/layer_edits.ts";
import { editHiddenLayers } from "../state/settings.ts";
import { hiddenLayers } from "../state/workspace.ts";

const OPTION_NAMES = ["units", "filters", "size", "padding", "rate"] as const;
type OptionName = (typeof OPTION_NAMES)[number];

function getOptions(layer: LayerConfig): Partial<Record<OptionName, number>> {
  return layer.kind === "custom" ? {} : layer;
}

/** Applies the text of an option's `input`, which then shows the accepted value. */
async function submitOption(layerIndex: number, name: OptionName, event: Event): Promise<void> {
  const input = event.target as HTMLInputElement;
  const value = Number(getEventValue(event).replace(",", "."));
  await editHiddenLayers((layers) =>
    layers.map((layer, index) => (index === layerIndex ? { ...layer, [name]: value } : layer)),
  );
  const layer = hiddenLayers.peek().at(layerIndex);
  const acceptedValue = layer && getOptions(layer)[name];
  if (acceptedValue !== undefined) input.value = formatExactNumber(acceptedValue);
}

function renderOptions(layer: LayerConfig, layerIndex: number): TemplateResult {
  const renderOption = (name: OptionName) => {
    const value = getOptions(layer)[name];
    if (value === undefined) return nothing;
    return html`
      <label class="field inline">
        <span>${t(`layer_option.${name}`)}</span>
        <input
          size="3"
          inputmode="decimal"
          data-testid="layer-${name}"
          .value=${formatExactNumber(value)}
          @change=${(event: Event) => submitOption(layerIndex, name, event)}
        />
      </label>`;
  };
  return html`<div class="row compact">${OPTION_NAMES.map(renderOption)}</div>`;
}

function renderRow(layer: LayerSummary, index: number, layers: readonly LayerSummary[]): unknown[] {
  const { config } = layer;
  const sizes = [layer.output_shape.join("×"), layer.weight_count];
  if (index === layers.length - 1) return [t("layer_table.output"), nothing, ...sizes, nothing];
  const removeLayer = () => editHiddenLayers((hidden) => hidden.toSpliced(index, 1));
  return [
    config.kind === "custom" ? config.name : t(`layer_kind.${config.kind}`),
    renderOptions(config, index),
    ...sizes,
    renderButton("×", removeLayer, {
      className: "small",
      ariaLabel: t("layer_table.remove_layer", { layer: index + 1 }),
    }),
  ];
}

function renderAddButton(kind: BuiltinLayerKind): TemplateResult {
  const addLayer = () => editHiddenLayers((layers) => insertLayer(layers, kind));
  return renderButton(`+ ${t(`layer_kind.${kind}`)}`, addLayer, {
    testId: `add-${kind}`,
    className: "small",
  });
}

/** `layers` are the hidden layers, followed by the output layer. */
export function renderLayerTable(layers: readonly LayerSummary[]): TemplateResult {
  const columns = ["layer", "options", "shape", "weights", "remove"] as const;
  const headers = columns.map((column) => t(`layer_table.${column}`));
  return html`
    <div class="stack layer-table" data-testid="layers">
      ${renderTable(translateTerm("hidden"), headers, layers.map(renderRow))}
      <div class="row compact">${LAYER_KINDS.map(renderAddButton)}</div>
    </div>`;
}
