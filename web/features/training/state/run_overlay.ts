// The saved runs that the Runs panel plots on one chart.
import { computed, type ReadonlySignal, signal } from "@preact/signals-core";
import { runId, runReport } from "./run.ts";
import { savedRuns } from "./saved_runs.ts";

export const OVERLAY_METRICS = ["validation_accuracy", "validation_cost", "epoch_cost"] as const;
export type OverlayMetric = (typeof OVERLAY_METRICS)[number];

const runIds = signal<ReadonlySet<string>>(new Set());
const metric = signal<OverlayMetric>("validation_accuracy");

export const overlaidRunIds: ReadonlySignal<ReadonlySet<string>> = runIds;
export const overlayMetric: ReadonlySignal<OverlayMetric> = metric;

/** The curve of each selected run. The open run's live report is newer than its record. */
export const overlaidCurves = computed(() =>
  savedRuns.value
    .filter(({ id }) => runIds.value.has(id))
    .map(({ id, name, report }) => {
      const latestReport = (id === runId.value && runReport.value) || report;
      return { name, ...latestReport.history[metric.value] };
    }),
);

export function setRunOverlaid(id: string, isOverlaid: boolean): void {
  const ids = new Set(runIds.value);
  if (isOverlaid) ids.add(id);
  else ids.delete(id);
  runIds.value = ids;
}

export function selectOverlayMetric(value: OverlayMetric): void {
  metric.value = value;
}
