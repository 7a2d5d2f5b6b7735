// The user's actions on the run. They form a queue in which each aborts the one before it.
import { batch, computed, type ReadonlySignal, signal } from "@preact/signals-core";
import { LatestRequest } from "../../../lib/async.ts";
import { AppError, type ErrorInfo, toErrorInfo } from "../../../lib/errors.ts";
import { formatError } from "../../../lib/i18n/translate.ts";
import { runAction } from "../../../lib/notices.ts";
import { loadFullMnist } from "../../../lib/offline/mnist_cache.ts";
import { deleteRecord, generateId, loadEntryWithFile } from "../../../lib/storage/index.ts";
import type { RunReport, SettingsInput } from "../../../lib/worker/api.generated.ts";
import { call, loadExamples } from "../../../lib/worker/main_worker.ts";
import { loadDataset, MNIST_ID } from "../../datasets/state/datasets.ts";
import { inputSource, showTestExample } from "../../recognition/state/canvas.ts";
import { invalidInputError } from "./field_inputs.ts";
import {
  type OpenRun,
  runId,
  runReport,
  saveCheckpoint,
  saveCheckpointIfDue,
  setOpenRun,
  updateOpenRun,
} from "./open_run.ts";
import { isReplayPlaying, playReplay, showReplayStep } from "./replay.ts";
import { generateRunName } from "./saved_runs.ts";
import { dismissRefusedEdit, replaceSettings, toPresetName, waitForSettings } from "./settings.ts";
import {
  networkSelection,
  PRETRAINED_ID,
  RUN_NETWORK_ID,
  requireConfiguration,
  selectedDatasetId,
  setNetworkSelection,
  settingsForm,
} from "./workspace.ts";

export { runId, runName, runReport } from "./open_run.ts";

/** Most learning happens too fast to see, so a new run replays its first snapshots slowly. */
const OPENING_SNAPSHOT_COUNT = 15;
const OPENING_SNAPSHOT_STRIDE = 2;

export type RunState = "idle" | "loading" | "running" | RunReport["state"];

const activity = signal<"loading" | "running" | undefined>(undefined);
const actionError = signal<ErrorInfo | undefined>(undefined);
const latestAction = new LatestRequest();
let actionQueue = Promise.resolve();

export const runState = computed<RunState>(
  () => activity.value ?? runReport.value?.state ?? "idle",
);
export const isRunBusy = computed(() => activity.value !== undefined);
/** Why the last action failed. */
export const runError: ReadonlySignal<ErrorInfo | undefined> = actionError;
/** The steps that can be replayed. */
export const snapshotSteps = computed(() => runReport.value?.snapshot_steps ?? []);

addEventListener("online", () => {
  if (actionError.peek()?.code === "file_missing") actionError.value = undefined;
});

/** Aborts the current action, and runs `action` once that has finished its cleanup. */
function enqueueAction(action: (signal: AbortSignal) => Promise<void>): Promise<void> {
  const abortSignal = latestAction.start();
  showReplayStep(undefined);
  actionQueue = actionQueue.then(async () => {
    await runAction(() => action(abortSignal), actionError);
    activity.value = undefined;
  });
  return actionQueue;
}

/** Loads the examples that a run needs. Aborting rejects at once, and the downloads continue. */
async function loadRunData(
  values: SettingsInput,
  datasetId: string,
  signal: AbortSignal,
): Promise<void> {
  await loadDataset(datasetId, selectedDatasetId.peek());
  const validated = await call("training.controls.validate_settings", [values, datasetId], {
    signal,
  });
  await new Promise((resolve, reject) => {
    signal.throwIfAborted();
    signal.addEventListener("abort", () => reject(signal.reason));
    const downloads = [loadExamples(), validated.needs_all_mnist && loadFullMnist()];
    Promise.all(downloads).then(resolve, reject);
  });
}

/** Ends the activity, and updates the report with each measurement of the stopped run. */
async function evaluateRun(): Promise<void> {
  const showReport = (report: RunReport) =>
    batch(() => {
      updateOpenRun({ report });
      activity.value = undefined;
    });
  await call("training.runs.evaluate_run", [], { onItem: showReport });
}

/** Switches from the draft to the network that is about to learn. */
function leaveDraft(): void {
  if (networkSelection.peek().prefersDraft) setNetworkSelection(RUN_NETWORK_ID);
}

async function trainOpenRun(signal: AbortSignal): Promise<void> {
  if (runReport.peek()?.state !== "paused") return;
  activity.value = "running";
  leaveDraft();
  const showReport = (report: RunReport) => {
    updateOpenRun({ report });
    saveCheckpointIfDue();
  };
  try {
    await call("training.runs.train_run", [], { signal, onItem: showReport });
  } finally {
    if (isReplayPlaying.peek()) showReplayStep(undefined);
    await evaluateRun();
    await saveCheckpoint();
  }
}

/**
 * Opens a new run with the current settings, and returns whether it did. It does not while a text
 * box shows refused text. If it fails, the open run remains.
 */
async function createRun(signal: AbortSignal): Promise<boolean> {
  activity.value = "loading";
  await waitForSettings();
  if (invalidInputError.peek()) return false;
  dismissRefusedEdit();
  const { datasetId, validated } = requireConfiguration();
  await loadRunData(validated.values, datasetId, signal);
  const report = await call("training.runs.start_run", [validated.values, datasetId]);
  const name = generateRunName(toPresetName(validated.preset_name));
  batch(() => {
    setOpenRun({ id: generateId(), name, report });
    setNetworkSelection(RUN_NETWORK_ID);
  });
  if (datasetId !== MNIST_ID && inputSource.peek() === "sample") showTestExample();
  return true;
}

async function loadSavedRun(
  id: string,
  extraEpochs: number,
  signal: AbortSignal,
): Promise<OpenRun> {
  activity.value = "loading";
  const { record, file } = await loadEntryWithFile("run", id);
  await loadRunData(record.data.settings, record.data.data, signal);
  const report = await call("training.runs.restore_checkpoint", [file, extraEpochs]);
  return { id, name: record.name, revision: record.revision, report };
}

async function closeRun(): Promise<void> {
  batch(() => {
    const wasSelected = networkSelection.peek().networkId === RUN_NETWORK_ID;
    if (wasSelected) setNetworkSelection(PRETRAINED_ID, true);
    setOpenRun(undefined);
  });
  await call("training.runs.close_run", []);
}

export function startRun(): Promise<void> {
  return enqueueAction(async (signal) => {
    if (!(await createRun(signal))) return;
    if (!matchMedia("(prefers-reduced-motion)").matches) {
      const getOpeningSteps = () => snapshotSteps.peek().slice(0, OPENING_SNAPSHOT_COUNT);
      playReplay(getOpeningSteps, OPENING_SNAPSHOT_STRIDE);
    }
    await trainOpenRun(signal);
  });
}

/** Any action aborts training, so pausing is the empty action. */
export function pauseRun(): Promise<void> {
  return enqueueAction(async () => {});
}

export function resumeRun(): Promise<void> {
  return enqueueAction(trainOpenRun);
}

/** Trains on one mini-batch of the paused run, or of a new run if none is open. */
export function stepRun(): Promise<void> {
  return enqueueAction(async (signal) => {
    if (!runReport.peek()) await createRun(signal);
    if (runReport.peek()?.state !== "paused") return;
    leaveDraft();
    await call("training.runs.step_run", []);
    await evaluateRun();
    await saveCheckpoint();
  });
}

/** Closes the open run. It remains in storage. */
export function resetRun(): Promise<void> {
  return enqueueAction(closeRun);
}

export function saveRun(): Promise<void> {
  return enqueueAction(saveCheckpoint);
}

/** Starts a new run like that of `report`, with the learning rate `eta`. */
export async function retryRun(report: RunReport, eta: number): Promise<void> {
  await replaceSettings({ ...report.settings, eta }, report.dataset_id);
  await startRun();
}

/** Opens a saved run, selects its network, and copies its settings into the controls. */
export function openRun(id: string, { resume = false, extraEpochs = 0 } = {}): Promise<void> {
  return enqueueAction(async (signal) => {
    const run = await loadSavedRun(id, extraEpochs, signal);
    batch(() => {
      setOpenRun(run);
      setNetworkSelection(RUN_NETWORK_ID);
    });
    await replaceSettings(run.report.settings, run.report.dataset_id);
    if (resume && run.report.state === "paused") await trainOpenRun(signal);
    else await evaluateRun();
  });
}

/** Opens the run that was open before a reload. The settings and the selection do not change. */
export function reopenRun(id: string): Promise<void> {
  return enqueueAction(async (signal) => {
    try {
      setOpenRun(await loadSavedRun(id, 0, signal));
    } catch (error) {
      signal.throwIfAborted();
      await closeRun();
      const reason = formatError(toErrorInfo(error));
      throw new AppError({ code: "run_not_restored", values: { reason } });
    }
    await evaluateRun();
  });
}

export async function deleteRun(id: string): Promise<void> {
  if (runId.peek() === id) await resetRun();
  await deleteRecord(id);
}

/**
 * Returns how many epochs Continue adds to a finished run: as many again, within the limit. It is
 * 0 if the learning rate has decayed to zero, or if early stopping has restored earlier weights.
 */
export function getExtraEpochCount({ state, settings }: RunReport): number {
  if (state !== "done" || settings.schedule !== "constant" || settings.stop_at_best) return 0;
  const epochsField = settingsForm.value?.fields.find(({ name }) => name === "epochs");
  return epochsField ? Math.min(settings.epochs, epochsField.high - settings.epochs) : 0;
}
