// The buttons on the diagram that edit the layers of the next run.
import { html, nothing, type TemplateResult } from "lit/html.js";
import { renderButton } from "../../../components/buttons.ts";
import type { LayerConfig } from "../../../lib/worker/api.generated.ts";
import { insertLayer, resizeLayer } from "../../training/state/layer_edits.ts";
import { editHiddenLayers } from "../../training/state/settings.ts";
import { t } from "../messages/index.ts";

/** Renders the buttons that resize and remove `layer`, the hidden layer at `index`. */
export function renderLayerButtons(layer: LayerConfig, index: number): TemplateResult {
  const values = { layer: index + 1 };
  // The diagram is drawn after the settings change, so a quick second click may find no layer.
  const resizeThisLayer = (direction: 1 | -1) =>
    editHiddenLayers((layers) =>
      layers.map((each, eachIndex) => (eachIndex === index ? resizeLayer(each, direction) : each)),
    );
  const removeLayer = () => editHiddenLayers((layers) => layers.toSpliced(index, 1));
  const resizeButtons = [
    renderButton("−", () => resizeThisLayer(-1), {
      testId: "layer-fewer",
      allowsRepeat: true,
      ariaLabel: t("layers.shrink", values),
    }),
    renderButton("+", () => resizeThisLayer(1), {
      testId: "layer-more",
      allowsRepeat: true,
      ariaLabel: t("layers.grow", values),
    }),
  ];
  return html`<span class="layer-buttons">
    ${layer.kind === "dense" || layer.kind === "conv" ? resizeButtons : nothing}
    ${renderButton("×", removeLayer, { testId: "layer-remove", ariaLabel: t("layers.remove", values) })}
  </span>`;
}

export function renderAddLayerButtons(): TemplateResult {
  const addDenseLayer = () => editHiddenLayers((layers) => insertLayer(layers, "dense"));
  const addConvolution = () =>
    editHiddenLayers((layers) => insertLayer(insertLayer(layers, "conv"), "max_pool"));
  return html`<div class="add-layer-buttons">
    ${renderButton(t("layers.add_dense"), addDenseLayer, {
      testId: "diagram-add-Dense",
      className: "small",
    })}
    ${renderButton(t("layers.add_conv"), addConvolution, {
      testId: "diagram-add-Conv",
      className: "small",
    })}
  </div>`;
}
