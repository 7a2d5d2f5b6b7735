// The run that the main worker holds, and its checkpoints. run.ts has the user's actions on it.
import { computed, effect, signal } from "@preact/signals-core";
import {
  createRecord,
  findRecord,
  getUniqueName,
  invalidRecords,
  saveRecord,
} from "../../../lib/storage/index.ts";
import type { RunReport } from "../../../lib/worker/api.generated.ts";
import { call } from "../../../lib/worker/main_worker.ts";
import { ensureDatasetSaved } from "../../datasets/state/datasets.ts";
import { serializeRunReport } from "./run_record.ts";

const MIN_CHECKPOINT_INTERVAL_MS = 1500;
/** The interval grows so that checkpoints take at most this fraction of the training time. */
const MAX_CHECKPOINT_TIME_FRACTION = 0.04;

export interface OpenRun {
  id: string;
  /** The last known name. Any tab can rename or delete the record. */
  name: string;
  /** The record's revision as this tab last read or wrote it. Unset before the first save. */
  revision?: number;
  report: RunReport;
}

const currentRun = signal<OpenRun | undefined>(undefined);
let nextCheckpointTime = 0;

export const runId = computed(() => currentRun.value?.id);
export const runName = computed(() => currentRun.value?.name ?? "");
export const runReport = computed(() => currentRun.value?.report);
/** Whether another tab has deleted the open run's record. */
export const isRunRecordDeleted = computed(
  () => currentRun.value?.revision !== undefined && !findRecord("run", runId.value),
);

effect(function followRenames() {
  const run = currentRun.value;
  const storedName = findRecord("run", run?.id)?.name;
  if (storedName !== undefined && storedName !== run?.name) updateOpenRun({ name: storedName });
});

export function setOpenRun(run: OpenRun | undefined): void {
  currentRun.value = run;
  nextCheckpointTime = 0;
}

export function updateOpenRun(changes: Partial<OpenRun>): void {
  const run = currentRun.peek();
  if (run) currentRun.value = { ...run, ...changes };
}

/** Saves the open run. If another tab has saved it meanwhile, this one becomes a copy. */
export async function saveCheckpoint(): Promise<void> {
  nextCheckpointTime = Number.POSITIVE_INFINITY;
  const startTime = performance.now();
  const { report, file } = await call("training.runs.create_checkpoint", []);
  const durationMs = performance.now() - startTime;
  const run = currentRun.peek();
  if (!run) return;

  const stored = findRecord("run", run.id);
  const hasConflict = stored ? stored.revision !== run.revision : invalidRecords.peek().has(run.id);
  const record = createRecord("run", serializeRunReport(report), {
    id: hasConflict ? undefined : run.id,
    name: stored && !hasConflict ? stored.name : getUniqueName("run", run.name),
  });
  const writes = [saveRecord(record, file), ensureDatasetSaved(report.dataset_id)];
  updateOpenRun({ id: record.id, name: record.name, revision: record.revision });

  const intervalMs = Math.max(
    MIN_CHECKPOINT_INTERVAL_MS,
    durationMs / MAX_CHECKPOINT_TIME_FRACTION,
  );
  Promise.all(writes).finally(() => {
    nextCheckpointTime = performance.now() + intervalMs;
  });
}

/** Saves the open run in the background, unless the last checkpoint is too recent. */
export function saveCheckpointIfDue(): void {
  if (performance.now() < nextCheckpointTime) return;
  saveCheckpoint().catch(() => {}); // the checkpoint at the end of training reports errors
}
