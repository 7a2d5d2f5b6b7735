// The diagram of the displayed network, and the unit that is selected in it.
import { computed, type ReadonlySignal, signal } from "@preact/signals-core";
import type { UnitPosition } from "../../../lib/worker/api.generated.ts";
import { selectedSubject } from "../../recognition/state/subject.ts";
import { createNetworkQuery } from "../../training/state/network_query.ts";
import { displayedNetwork, isDisplayedNetworkEditable } from "../../training/state/networks.ts";
import { DRAFT_ID, RUN_NETWORK_ID } from "../../training/state/workspace.ts";

export const diagramQuery = createNetworkQuery({
  endpoint: "inspection.diagram.get_diagram",
  network: displayedNetwork,
  getArguments: () => [selectedSubject.value],
  // A drawing is shown before the examples have been downloaded.
  needsExamples: (subject) => subject.kind !== "strokes" || !subject.strokes.length,
});

export const hasDiagramError = computed(() => diagramQuery.value.error !== undefined);

/**
 * Whether the diagram has edit controls. While a query is in flight the diagram still shows the
 * previous network, which gets controls only if it is the run or the draft.
 */
export const isDiagramEditable = computed(() => {
  const [drawnNetworkId] = diagramQuery.value.request?.networkId.split("@") ?? [];
  return isDisplayedNetworkEditable.value && [DRAFT_ID, RUN_NETWORK_ID].includes(drawnNetworkId);
});

const unitPosition = signal<UnitPosition | undefined>(undefined);
export const selectedUnit: ReadonlySignal<UnitPosition | undefined> = unitPosition;

export function selectUnit(position: UnitPosition | undefined): void {
  unitPosition.value = position;
}

export const unitQuery = createNetworkQuery({
  endpoint: "inspection.diagram.get_unit_details",
  network: displayedNetwork,
  getArguments: () => unitPosition.value && [selectedSubject.value, unitPosition.value],
});
