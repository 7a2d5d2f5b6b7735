// Distributes the runs of a comparison among workers, and resumes an incomplete comparison.
import type { ComparisonResult, TrainingSettings } from "../../../lib/worker/api.generated.ts";
import { type Comparison, isComparisonComplete } from "./comparison_record.ts";
import { getSettingsKey } from "./stored_settings.ts";

export interface ComparisonWorker {
  trainRun: (settings: TrainingSettings) => Promise<ComparisonResult>;
  /** Frees the worker's memory, and makes a pending `trainRun` reject. It may be called twice. */
  terminate: () => void;
}

export interface ScheduleOptions {
  runs: readonly TrainingSettings[];
  /** A run with the same settings as one of these is not trained again. */
  reusableResults: readonly ComparisonResult[];
  maxWorkerCount: number;
  createWorker: () => ComparisonWorker;
  /** Receives all results so far in the order of `runs`: at the start, and after each run. */
  onProgress: (results: ComparisonResult[]) => void;
  abortSignal: AbortSignal;
}

/**
 * Returns the results of `previous` if it was interrupted on the same data set. Running a complete
 * comparison again trains every run again.
 */
export function getReusableResults(
  previous: Comparison | undefined,
  datasetId: string,
): ComparisonResult[] {
  if (previous?.datasetId !== datasetId || isComparisonComplete(previous)) return [];
  return previous.results;
}

/**
 * Trains every run that has no result yet. No worker outlives the returned promise.
 *
 * @throws The first error of a worker, or the reason of `abortSignal`.
 */
export async function scheduleRuns(options: ScheduleOptions): Promise<void> {
  const { runs, reusableResults, maxWorkerCount, createWorker, onProgress, abortSignal } = options;
  abortSignal.throwIfAborted();
  const reusableByKey = new Map(
    reusableResults.map((result) => [getSettingsKey(result.settings), result]),
  );
  const results = runs.map((settings) => reusableByKey.get(getSettingsKey(settings)));
  const reportProgress = () => onProgress(results.filter((result) => result !== undefined));
  reportProgress();

  const pendingIndices = [...runs.keys()].filter((index) => !results[index]);
  const workerCount = Math.min(maxWorkerCount, pendingIndices.length);
  const workers = Array.from({ length: workerCount }, () => createWorker());

  async function trainPendingRuns(worker: ComparisonWorker): Promise<void> {
    for (let index = pendingIndices.shift(); index !== undefined; index = pendingIndices.shift()) {
      results[index] = await worker.trainRun(runs[index]);
      abortSignal.throwIfAborted();
      reportProgress();
    }
    worker.terminate();
  }
  function terminateWorkers(): void {
    for (const worker of workers) worker.terminate();
  }

  abortSignal.addEventListener("abort", terminateWorkers);
  try {
    await Promise.all(workers.map(trainPendingRuns));
  } catch (error) {
    abortSignal.throwIfAborted(); // termination by the user is not a worker's error
    throw error;
  } finally {
    abortSignal.removeEventListener("abort", terminateWorkers);
    terminateWorkers();
  }
}
