// The runs in storage.
import { computed } from "@preact/signals-core";
import { findRecord, getUniqueName, listRecords, saveRecord } from "../../../lib/storage/index.ts";
import type { RunReport } from "../../../lib/worker/api.generated.ts";
import { t } from "../messages/index.ts";
import { deserializeRunReport } from "./run_record.ts";
import type { PresetName } from "./settings.ts";

export interface SavedRun {
  id: string;
  name: string;
  /** In milliseconds since the Unix epoch. */
  updated: number;
  report: RunReport;
}

/** Newest first. */
export const savedRuns = computed<SavedRun[]>(() =>
  listRecords("run").map(({ id, name, updated, data }) => ({
    id,
    name,
    updated,
    report: deserializeRunReport(data),
  })),
);

/** Returns a name such as "Quick 3", with a number that no saved run's name ends in. */
export function generateRunName(presetName: PresetName): string {
  const names = listRecords("run").map(({ name }) => name);
  let runNumber = names.length + 1;
  while (names.some((name) => name.endsWith(` ${runNumber}`))) runNumber += 1;
  return `${t(`preset.${presetName}`)} ${runNumber}`;
}

/** A blank `name` leaves the run's name unchanged. */
export function renameRun(id: string, name: string): void {
  const record = findRecord("run", id);
  if (record) saveRecord({ ...record, name: getUniqueName("run", name, id) || record.name });
}
