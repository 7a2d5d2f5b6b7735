// What this tab is working on: the accepted settings with their data set, and the selected network.
import { computed, type ReadonlySignal, signal } from "@preact/signals-core";
import type { SettingsForm, ValidatedSettings } from "../../../lib/worker/api.generated.ts";
import { MNIST_ID } from "../../datasets/state/datasets.ts";

export const PRETRAINED_ID = "pretrained";
/** The network of the open run. */
export const RUN_NETWORK_ID = "mine";
/** The untrained network that Start trains. */
export const DRAFT_ID = "draft";

/** What Start trains. Only Python's validation produces one, so it is always valid. */
export interface Configuration {
  datasetId: string;
  form: SettingsForm;
  validated: ValidatedSettings;
}

export interface NetworkSelection {
  /** The network selected for predictions. It may not be available yet, or any more. */
  networkId: string;
  /** Whether the user has turned to the settings since selecting that network. */
  prefersDraft: boolean;
}

const currentConfiguration = signal<Configuration | undefined>(undefined);
const selection = signal<NetworkSelection>({ networkId: PRETRAINED_ID, prefersDraft: false });

/** Undefined until Python has started. */
export const configuration: ReadonlySignal<Configuration | undefined> = currentConfiguration;
export const networkSelection: ReadonlySignal<NetworkSelection> = selection;

export const selectedDatasetId = computed(() => configuration.value?.datasetId ?? MNIST_ID);
export const settings = computed(() => configuration.value?.validated.values);
export const settingsForm = computed(() => configuration.value?.form);
export const hiddenLayers = computed(() => {
  const layers = configuration.value?.validated.layers ?? [];
  return layers.slice(0, -1).map(({ config }) => config);
});

/** Returns the configuration, for actions that can only run once Python has started. */
export function requireConfiguration(): Configuration {
  const current = configuration.peek();
  if (!current) throw new Error("The settings have not been initialized.");
  return current;
}

export function setConfiguration(next: Configuration): void {
  currentConfiguration.value = next;
}

export function setNetworkSelection(networkId: string, prefersDraft = false): void {
  const current = selection.peek();
  if (networkId === current.networkId && prefersDraft === current.prefersDraft) return;
  selection.value = { networkId, prefersDraft };
}

/** Displays the network that Start trains. The predicting network does not change. */
export function showDraftNetwork(): void {
  setNetworkSelection(selection.peek().networkId, true);
}
