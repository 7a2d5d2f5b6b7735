// Which tab of the Data view is active. The route is its only source.
import { computed } from "@preact/signals-core";
import { getActivePart } from "../../../lib/router.ts";

export const DATA_TABS = ["sets", "drawings"] as const;

export const activeDataTab = computed(() => getActivePart("data", DATA_TABS));
export const isDrawingsTabActive = computed(() => activeDataTab.value === "drawings");
