// Comparisons in storage. A tab writes only its own record, which holds its current comparison.
import { computed } from "@preact/signals-core";
import {
  createRecord,
  deleteRecord,
  findInheritedRecord,
  findRecord,
  generateId,
  getTabRecordId,
  groupDuplicates,
  listRecords,
  type StoredRecord,
  saveRecord,
} from "../../../lib/storage/index.ts";
import {
  type Comparison,
  deserializeComparison,
  serializeComparison,
} from "./comparison_record.ts";

export interface SavedComparison {
  comparison: Comparison;
  /** When it was first saved, in milliseconds since the Unix epoch. */
  updated: number;
  /** The records with this content, newest first. Each tab that opens it makes a copy. */
  records: StoredRecord<"comparison">[];
}

const OWN_RECORD_ID = getTabRecordId("comparison");

const currentRecord = computed(
  () =>
    findRecord("comparison", OWN_RECORD_ID) ??
    findInheritedRecord("comparison") ??
    listRecords("comparison").at(0),
);

/** This tab's comparison, or else the newest, which may come from another tab or a backup. */
export const currentComparison = computed(
  () => currentRecord.value && deserializeComparison(currentRecord.value.data),
);

export const savedComparisons = computed((): SavedComparison[] =>
  groupDuplicates("comparison").map((records) => {
    const original = records[records.length - 1];
    return { comparison: deserializeComparison(original.data), updated: original.updated, records };
  }),
);

/** Makes `comparison` the current one, replacing this tab's record. */
export function saveCurrentComparison(comparison: Comparison): void {
  saveRecord(createRecord("comparison", serializeComparison(comparison), { id: OWN_RECORD_ID }));
}

/** Makes `saved` the current comparison. The previous one stays in the list. */
export function selectSavedComparison(saved: SavedComparison): void {
  const isOwnRecord = ({ id }: StoredRecord) => id === OWN_RECORD_ID;
  if (saved.records.some(isOwnRecord)) return;
  const previous = savedComparisons.value.find(({ records }) => records.some(isOwnRecord));
  if (previous?.records.length === 1) saveRecord({ ...previous.records[0], id: generateId() });
  saveRecord(createRecord("comparison", saved.records[0].data, { id: OWN_RECORD_ID }));
}

export async function deleteSavedComparison({ records }: SavedComparison): Promise<void> {
  await Promise.all(records.map(({ id }) => deleteRecord(id)));
}
