// Measurements of the displayed network's gradients.
import { createNetworkQuery } from "../../training/state/network_query.ts";
import { displayedNetwork } from "../../training/state/networks.ts";

export const layerHealthQuery = createNetworkQuery({
  endpoint: "inspection.gradients.get_layer_health",
  network: displayedNetwork,
  getArguments: () => [],
});

export const gradientCheckQuery = createNetworkQuery({
  endpoint: "inspection.gradients.check_gradients",
  network: displayedNetwork,
  getArguments: () => [],
});
