// The Compare form, and running the comparison that it describes in workers of its own.
import { batch, computed, type ReadonlySignal, signal } from "@preact/signals-core";
import { LatestRequest, memoizeAsync } from "../../../lib/async.ts";
import type { ErrorInfo } from "../../../lib/errors.ts";
import { runAction } from "../../../lib/notices.ts";
import { loadFullMnist } from "../../../lib/offline/mnist_cache.ts";
import { createQuery } from "../../../lib/query.ts";
import { WorkerClient } from "../../../lib/worker/client.ts";
import { call } from "../../../lib/worker/main_worker.ts";
import { exportDataset, loadDataset, MNIST_ID } from "../../datasets/state/datasets.ts";
import { type ComparisonForm, DEFAULT_SEED_COUNT } from "./comparison_record.ts";
import { type ComparisonWorker, getReusableResults, scheduleRuns } from "./comparison_scheduler.ts";
import {
  currentComparison,
  type SavedComparison,
  saveCurrentComparison,
  selectSavedComparison,
} from "./saved_comparisons.ts";
import { selectedDatasetId, settings } from "./workspace.ts";

/** Each worker holds an interpreter and the data, which is over 100 MB. */
const MAX_WORKER_COUNT = 4;
const DEFAULT_FORM: ComparisonForm = {
  settingName: "eta",
  settingValues: undefined,
  seedCount: DEFAULT_SEED_COUNT,
};

export interface ComparisonProgress {
  finishedCount: number;
  /** 0 until the runs have been planned. */
  totalCount: number;
}

const editedForm = signal<ComparisonForm | undefined>(undefined);
const progress = signal<ComparisonProgress | undefined>(undefined);
const error = signal<ErrorInfo | undefined>(undefined);
const latestComparison = new LatestRequest();

/** Until the user edits it, the form describes the current comparison. */
export const comparisonForm = computed((): ComparisonForm => {
  const { settingName, settingValues, seedCount } =
    editedForm.value ?? currentComparison.value ?? DEFAULT_FORM;
  return { settingName, settingValues, seedCount };
});
/** Undefined unless a comparison is running. */
export const comparisonProgress: ReadonlySignal<ComparisonProgress | undefined> = progress;
export const isComparisonRunning = computed(() => progress.value !== undefined);
export const comparisonError: ReadonlySignal<ErrorInfo | undefined> = error;

/** The suggested values of each setting that can be compared. */
export const suggestionsQuery = createQuery({
  getRequest: () =>
    settings.value && { values: settings.value, datasetId: selectedDatasetId.value },
  fetchData: ({ values, datasetId }) =>
    call("training.comparison.suggest_values", [values, datasetId]),
});

export const summaryQuery = createQuery({
  getRequest: () => currentComparison.value,
  fetchData: ({ settingName, runs, results }) =>
    call("training.comparison_summary.summarize_comparison", [settingName, runs, results]),
});

export function editComparisonForm(changes: Partial<ComparisonForm>): void {
  batch(() => {
    editedForm.value = { ...comparisonForm.value, ...changes };
    error.value = undefined;
  });
}

/** Shows a saved comparison, with the form that produced it. */
export function openComparison(saved: SavedComparison): void {
  batch(() => {
    selectSavedComparison(saved);
    editedForm.value = undefined;
    error.value = undefined;
  });
}

/** `datasetFile` is undefined for MNIST, which a worker downloads itself. */
function createWorker(
  datasetId: string,
  datasetFile: Uint8Array | undefined,
  needsAllMnist: boolean,
): ComparisonWorker {
  const client = new WorkerClient(START_WORKER());
  const loadData = memoizeAsync(async () => {
    await client.start();
    await client.loadExamples();
    if (needsAllMnist) await client.loadAllMnist();
    if (datasetFile) {
      await client.call("datasets.store.restore_dataset", [datasetId, datasetFile, datasetId]);
    }
  });
  return {
    async trainRun(runSettings) {
      await loadData();
      return client.call("training.comparison.train_comparison_run", [runSettings, datasetId]);
    },
    terminate: () => client.terminate(),
  };
}

async function runComparison(form: ComparisonForm, abortSignal: AbortSignal): Promise<void> {
  const sharedSettings = settings.value;
  const datasetId = selectedDatasetId.value;
  if (!sharedSettings) return;
  await loadDataset(datasetId);
  const fetchSuggestedValues = async () => {
    const suggestions = await call("training.comparison.suggest_values", [
      sharedSettings,
      datasetId,
    ]);
    return suggestions[form.settingName];
  };
  const settingValues = form.settingValues ?? (await fetchSuggestedValues());
  const { runs, needs_all_mnist: needsAllMnist } = await call(
    "training.comparison.plan_comparison",
    [sharedSettings, datasetId, form.settingName, settingValues, form.seedCount],
    { signal: abortSignal },
  );
  const datasetFile = datasetId === MNIST_ID ? undefined : await exportDataset(datasetId);
  if (needsAllMnist) await loadFullMnist(); // once, so that the workers find it in the cache

  await scheduleRuns({
    runs,
    reusableResults: getReusableResults(currentComparison.value, datasetId),
    maxWorkerCount: Math.min(navigator.hardwareConcurrency, MAX_WORKER_COUNT),
    createWorker: () => createWorker(datasetId, datasetFile, needsAllMnist),
    onProgress: (results) => {
      progress.value = { finishedCount: results.length, totalCount: runs.length };
      // The previous comparison stays current until there is a result to replace it with.
      if (results.length) saveCurrentComparison({ ...form, datasetId, runs, results });
    },
    abortSignal,
  });
}

/** Runs the comparison in the form. If the current one is incomplete, its results are reused. */
export async function startComparison(): Promise<void> {
  const abortSignal = latestComparison.start();
  progress.value = { finishedCount: 0, totalCount: 0 };
  await runAction(() => runComparison(comparisonForm.value, abortSignal), error);
  if (!abortSignal.aborted) progress.value = undefined;
}

export function stopComparison(): void {
  latestComparison.abort();
  progress.value = undefined;
}
