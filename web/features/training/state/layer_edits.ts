// Pure transformations of a list of hidden layers.
import type { LayerConfig } from "../../../lib/worker/api.generated.ts";

export const LAYER_KINDS = ["conv", "max_pool", "dropout", "dense"] as const;
export type BuiltinLayerKind = (typeof LAYER_KINDS)[number];

const DEFAULT_LAYERS: Record<BuiltinLayerKind, LayerConfig> = {
  conv: { kind: "conv", filters: 8, size: 3, padding: 0 },
  max_pool: { kind: "max_pool", size: 2 },
  dropout: { kind: "dropout", rate: 0.2 },
  dense: { kind: "dense", units: 64 },
};

/** Appends a default layer. One that needs an image goes before the first dense layer. */
export function insertLayer(layers: readonly LayerConfig[], kind: BuiltinLayerKind): LayerConfig[] {
  const needsImage = kind === "conv" || kind === "max_pool";
  const firstDenseIndex = layers.findIndex((layer) => layer.kind === "dense");
  const index = needsImage && firstDenseIndex >= 0 ? firstDenseIndex : layers.length;
  return layers.toSpliced(index, 0, DEFAULT_LAYERS[kind]);
}

function getAdjacentPowerOfTwo(size: number, direction: 1 | -1): number {
  const round = direction > 0 ? Math.floor : Math.ceil;
  return 2 ** Math.max(0, round(Math.log2(size)) + direction);
}

/** Moves the unit or filter count to the next power of two. Other layers are returned as is. */
export function resizeLayer(layer: LayerConfig, direction: 1 | -1): LayerConfig {
  switch (layer.kind) {
    case "dense":
      return { ...layer, units: getAdjacentPowerOfTwo(layer.units, direction) };
    case "conv":
      return { ...layer, filters: getAdjacentPowerOfTwo(layer.filters, direction) };
    default:
      return layer;
  }
}
