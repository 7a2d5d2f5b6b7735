// The displayed network's weights and feature maps.
import { type ReadonlySignal, signal } from "@preact/signals-core";
import type { FeatureMapCell } from "../../../lib/worker/api.generated.ts";
import { selectedSubject } from "../../recognition/state/subject.ts";
import { createNetworkQuery } from "../../training/state/network_query.ts";
import { displayedNetwork } from "../../training/state/networks.ts";

const pageIndex = signal(0);
const cell = signal<FeatureMapCell | undefined>(undefined);
const channelIndex = signal(0);

export const selectedCell: ReadonlySignal<FeatureMapCell | undefined> = cell;
/** The input channel whose patch and kernel are shown for `selectedCell`. */
export const selectedChannelIndex: ReadonlySignal<number> = channelIndex;

export function selectWeightsPage(index: number): void {
  pageIndex.value = index;
}

export function selectCell(value: FeatureMapCell): void {
  cell.value = value;
}

export function selectChannel(index: number): void {
  channelIndex.value = index;
}

export const weightsQuery = createNetworkQuery({
  endpoint: "inspection.weights.get_weight_images",
  network: displayedNetwork,
  getArguments: () => [pageIndex.value],
});

export const featureMapsQuery = createNetworkQuery({
  endpoint: "inspection.feature_maps.get_feature_maps",
  network: displayedNetwork,
  getArguments: () => [selectedSubject.value],
});

export const cellQuery = createNetworkQuery({
  endpoint: "inspection.feature_maps.get_cell_details",
  network: displayedNetwork,
  getArguments: () => cell.value && [selectedSubject.value, cell.value],
});
