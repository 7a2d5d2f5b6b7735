// The displayed network's confusion matrix, and the cell whose examples are listed.
import { signal } from "@preact/signals-core";
import type { ConfusionCell } from "../../../lib/worker/api.generated.ts";
import { createNetworkQuery } from "../../training/state/network_query.ts";
import { displayedNetwork } from "../../training/state/networks.ts";

const selectedCell = signal<ConfusionCell | undefined>(undefined);

/** Lists the examples of `cell`, or the worst mistakes if it is undefined. */
export function selectConfusionCell(cell: ConfusionCell | undefined): void {
  selectedCell.value = cell;
}

export const mistakesQuery = createNetworkQuery({
  endpoint: "inspection.mistakes.get_mistakes",
  network: displayedNetwork,
  getArguments: () => [selectedCell.value],
});
