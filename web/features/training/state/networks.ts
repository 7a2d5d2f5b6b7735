// The available networks, and which of them predicts, is displayed and is exported.
import { computed, type ReadonlySignal, signal } from "@preact/signals-core";
import { AppError } from "../../../lib/errors.ts";
import { currentView } from "../../../lib/router.ts";
import {
  createRecord,
  deleteRecord,
  getUniqueName,
  listRecords,
  loadEntryWithFile,
  saveRecord,
} from "../../../lib/storage/index.ts";
import type { TrainingSettings } from "../../../lib/worker/api.generated.ts";
import { call, callWithExamples } from "../../../lib/worker/main_worker.ts";
import type { CallFunction } from "../../../lib/worker/protocol.ts";
import { t } from "../messages/index.ts";
import { runName, runReport } from "./open_run.ts";
import { replayStep } from "./replay.ts";
import {
  configuration,
  DRAFT_ID,
  networkSelection,
  PRETRAINED_ID,
  RUN_NETWORK_ID,
  requireConfiguration,
  setNetworkSelection,
} from "./workspace.ts";

export const EXTERNAL_ID_PREFIX = "guest-";

export interface NetworkInfo {
  id: string;
  name: string;
  kind: "pretrained" | "run" | "draft" | "model" | "external";
}

/** A model that a learner's program defined. It lives in that program's worker. */
export interface ExternalNetwork {
  id: string;
  name: string;
  call: CallFunction;
}

const externalNetworks = signal<readonly ExternalNetwork[]>([]);
const loadedModelIds = new Set<string>();
let loadedDraft: { key: string; creation: Promise<void> } | undefined;

export const savedModels = computed(() => listRecords("model"));

/** The networks that can predict. The first is the pretrained one. */
export const networkChoices = computed<NetworkInfo[]>(() => {
  const choices: NetworkInfo[] = [
    { id: PRETRAINED_ID, name: t("network.pretrained"), kind: "pretrained" },
  ];
  if (hasOpenRun.value) {
    const name = t("network.run", { name: runName.value });
    choices.push({ id: RUN_NETWORK_ID, name, kind: "run" });
  }
  for (const { id, name } of externalNetworks.value) choices.push({ id, name, kind: "external" });
  for (const { id, name } of savedModels.value) choices.push({ id, name, kind: "model" });
  return choices;
});
// A separate signal, so that the choices are not recomputed for each report during training.
const hasOpenRun = computed(() => runReport.value !== undefined);

/** The selected network, or the pretrained one while that is not available. */
export const predictingNetwork = computed<NetworkInfo>(() => {
  const choices = networkChoices.value;
  return choices.find(({ id }) => id === networkSelection.value.networkId) ?? choices[0];
});
export const exportedNetwork: ReadonlySignal<NetworkInfo> = predictingNetwork;
const isRunPredicting = computed(() => predictingNetwork.value.kind === "run");

/** Whether the selected network belonged to a program whose worker has ended. */
export const isExternalNetworkGone = computed(() => {
  const { networkId } = networkSelection.value;
  return networkId.startsWith(EXTERNAL_ID_PREFIX) && predictingNetwork.value.id !== networkId;
});

function getArchitectureKey(datasetId: string, settings: TrainingSettings): string {
  return JSON.stringify([datasetId, settings.hidden, settings.activation, settings.output]);
}

/** Whether the open run's network has the architecture that Start trains. */
const isRunArchitectureCurrent = computed(() => {
  const [report, current] = [runReport.value, configuration.value];
  if (!report || !current) return false;
  const runKey = getArchitectureKey(report.dataset_id, report.settings);
  return runKey === getArchitectureKey(current.datasetId, current.validated.values);
});

const isDraftDisplayed = computed(() => {
  if (!networkSelection.value.prefersDraft || !configuration.value) return false;
  return !(isRunPredicting.value && isRunArchitectureCurrent.value);
});

/** The network in the diagram and the inspection panels. */
export const displayedNetwork = computed<NetworkInfo>(() =>
  isDraftDisplayed.value
    ? { id: DRAFT_ID, name: t("network.draft"), kind: "draft" }
    : predictingNetwork.value,
);
export const isRunDisplayed = computed(() => displayedNetwork.value.kind === "run");
/** Whether the displayed network has the architecture that Start trains. */
export const isDisplayedNetworkEditable = computed(
  () => isDraftDisplayed.value || (isRunDisplayed.value && isRunArchitectureCurrent.value),
);

/** The step at which the run's network is shown. Replay applies only beside its slider. */
export const displayedReplayStep = computed(() =>
  isRunDisplayed.value && currentView.value === "train" ? replayStep.value : undefined,
);

/** Changes whenever the draft network does. */
export const draftKey = computed(() =>
  JSON.stringify([configuration.value?.datasetId, configuration.value?.validated.values]),
);

export function setExternalNetworks(networks: readonly ExternalNetwork[]): void {
  externalNetworks.value = networks;
}

/** Returns the `call` function of the worker that holds a network. */
export function getNetworkCaller(networkId: string): CallFunction {
  return externalNetworks.peek().find(({ id }) => id === networkId)?.call ?? call;
}

function loadDraftNetwork(): Promise<void> {
  const key = draftKey.peek();
  if (loadedDraft?.key === key) return loadedDraft.creation;
  const { datasetId, validated } = requireConfiguration();
  const creation = callWithExamples("training.models.create_draft_network", [
    validated.values,
    datasetId,
  ]);
  loadedDraft = { key, creation };
  creation.catch(() => {
    if (loadedDraft?.creation === creation) loadedDraft = undefined; // allows a retry
  });
  return creation;
}

/** Ensures that a worker holds the network `networkId`. */
export async function loadNetwork(networkId: string): Promise<void> {
  if (networkId === DRAFT_ID) return loadDraftNetwork();
  if (networkId === PRETRAINED_ID || networkId === RUN_NETWORK_ID) return;
  if (networkId.startsWith(EXTERNAL_ID_PREFIX) || loadedModelIds.has(networkId)) return;
  const { file } = await loadEntryWithFile("model", networkId);
  await call("training.models.load_model", [networkId, file]);
  loadedModelIds.add(networkId);
}

/** Ensures that the main worker holds the network's weights. Throws for an external network. */
export async function loadExportableNetwork(networkId: string): Promise<void> {
  if (networkId.startsWith(EXTERNAL_ID_PREFIX)) throw new AppError({ code: "external_network" });
  await loadNetwork(networkId);
}

/** Makes a network the predicting and the displayed one. If it cannot load, nothing changes. */
export async function selectNetwork(networkId: string): Promise<void> {
  await loadNetwork(networkId);
  setNetworkSelection(networkId);
}

export function selectRunNetwork(): void {
  setNetworkSelection(RUN_NETWORK_ID);
}

/** Loads, stores and selects a model `file`, and returns its network's id. */
export async function addModel(name: string, file: Uint8Array): Promise<string> {
  const record = createRecord("model", {});
  await call("training.models.load_model", [record.id, file]);
  loadedModelIds.add(record.id);
  saveRecord({ ...record, name: getUniqueName("model", name) }, file);
  setNetworkSelection(record.id);
  return record.id;
}

export async function deleteModel(id: string): Promise<void> {
  loadedModelIds.delete(id);
  await Promise.all([deleteRecord(id), call("training.models.unload_model", [id])]);
}
