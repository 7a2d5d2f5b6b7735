// Saves the workspace, and restores it from storage, a link or a backup.
import { computed, effect, signal, untracked } from "@preact/signals-core";
import { AppError, toErrorInfo } from "../../../lib/errors.ts";
import { formatError } from "../../../lib/i18n/translate.ts";
import { runAction, showNotice } from "../../../lib/notices.ts";
import { currentView, getHref } from "../../../lib/router.ts";
import { Draft, type RecordData } from "../../../lib/storage/index.ts";
import type { SettingsInput } from "../../../lib/worker/api.generated.ts";
import { call } from "../../../lib/worker/main_worker.ts";
import { loadDataset, MNIST_ID } from "../../datasets/state/datasets.ts";
import { isRunBusy, reopenRun, resetRun, runId } from "./run.ts";
import {
  initializeSettings,
  offerCustomSettings,
  type PresetName,
  replaceSettings,
  selectedPresetName,
  showStoredPreset,
  toPresetName,
} from "./settings.ts";
import {
  configuration,
  DRAFT_ID,
  type NetworkSelection,
  networkSelection,
  PRETRAINED_ID,
  selectedDatasetId,
  setNetworkSelection,
} from "./workspace.ts";

type StoredWorkspace = RecordData<"workspace">;

interface Workspace extends NetworkSelection {
  datasetId: string;
  presetName: PresetName;
  /** Earlier releases stored these as typed, so they may be invalid. */
  values: SettingsInput;
  runId: string | undefined;
}

const workspaceRecord = new Draft("workspace");
/** The stored run while it is being reopened, so that a reload meanwhile does not forget it. */
const reopeningRunId = signal<string | undefined>(undefined);

const serializedWorkspace = computed<StoredWorkspace | undefined>(() => {
  if (!configuration.value) return undefined;
  const { datasetId, validated } = configuration.value;
  return {
    settings: validated.values,
    preset: toPresetName(validated.preset_name),
    data: datasetId,
    run: runId.value ?? reopeningRunId.value,
    network: networkSelection.value.networkId,
    showsDraft: networkSelection.value.prefersDraft,
  };
});

function deserializeWorkspace(stored: StoredWorkspace = {}): Workspace {
  const { settings = {}, preset = "quick", data = MNIST_ID, network = PRETRAINED_ID } = stored;
  // Earlier releases had no `showsDraft`, and stored the draft as the selected network.
  const hasChangedSettings = preset !== "quick" || data !== MNIST_ID;
  const wasDesigning = network === DRAFT_ID || (network === PRETRAINED_ID && hasChangedSettings);
  return {
    datasetId: data,
    presetName: toPresetName(preset),
    values: settings,
    runId: stored.run,
    networkId: network === DRAFT_ID ? PRETRAINED_ID : network,
    prefersDraft: stored.showsDraft ?? wasDesigning,
  };
}

/** Restores the settings. If their data set cannot be loaded, they are fitted to MNIST. */
async function restoreSettings({ datasetId, presetName, values }: Workspace): Promise<void> {
  try {
    await loadDataset(datasetId);
  } catch (error) {
    showNotice({
      code: "dataset_not_restored",
      values: { reason: formatError(toErrorInfo(error)) },
    });
    const { examples: _, ...otherValues } = values;
    return initializeSettings(MNIST_ID, presetName, otherValues);
  }
  return initializeSettings(datasetId, presetName, values);
}

function startReopeningRun(): void {
  const id = reopeningRunId.peek();
  if (!id) return;
  reopenRun(id).finally(() => {
    reopeningRunId.value = undefined;
  });
}

/** Applies the settings in the URL's fragment, if it has any, and removes them from it. */
async function applyLink(): Promise<void> {
  const parameters = Object.fromEntries(new URLSearchParams(location.hash.slice(1)));
  if (!parameters.v) return;
  history.replaceState(null, "", getHref(currentView.peek()));
  const values = await call("training.links.decode_link", [parameters]).catch((error: unknown) => {
    const reason = formatError(toErrorInfo(error));
    throw new AppError({ code: "invalid_link", values: { reason } });
  });
  // The open run was not trained with the link's settings, so it is closed unless it is training.
  reopeningRunId.value = undefined;
  if (!isRunBusy.peek()) await resetRun();
  await replaceSettings(values);
}

/** Reads this tab's workspace, and restores the parts that do not need Python. */
export async function loadWorkspace(): Promise<void> {
  const workspace = deserializeWorkspace(await workspaceRecord.load());
  setNetworkSelection(workspace.networkId, workspace.prefersDraft);
  showStoredPreset(workspace.presetName);
  reopeningRunId.value = workspace.runId;
}

/** Restores the rest, once Python has started. It does not wait for the run to reopen. */
export async function restoreTraining(): Promise<void> {
  await restoreSettings(deserializeWorkspace(workspaceRecord.data));
  effect(function saveWorkspace() {
    const data = serializedWorkspace.value;
    if (data) untracked(() => workspaceRecord.save(data));
  });
  await runAction(applyLink);
  addEventListener("hashchange", () => runAction(applyLink));
  startReopeningRun();
}

/** Adopts a backup's workspace, but only if this tab's still has its defaults. */
export async function mergeBackupWorkspace(stored: StoredWorkspace): Promise<void> {
  const workspace = deserializeWorkspace(stored);
  if (workspace.presetName === "custom") offerCustomSettings(workspace.values);
  const hasRun = runId.peek() !== undefined || isRunBusy.peek();
  if (hasRun || selectedPresetName.peek() !== "quick" || selectedDatasetId.peek() !== MNIST_ID) {
    return;
  }
  await restoreSettings(workspace);
  setNetworkSelection(workspace.networkId, workspace.prefersDraft);
  reopeningRunId.value = workspace.runId;
  startReopeningRun();
}
