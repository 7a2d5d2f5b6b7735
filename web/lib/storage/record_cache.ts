// The in-memory copy of every record. Each kind has its own signal, so that saving a stroke does
// not recompute what derives from runs.
import { batch, computed, type ReadonlySignal, signal } from "@preact/signals-core";
import type { ErrorInfo } from "../errors.ts";
import { deleteMapEntry, type MapSignal, setMapEntry } from "../signal_map.ts";
import {
  describeInvalidRecord,
  hasKind,
  isUserWork,
  isValidRecord,
  RECORD_KINDS,
  type RecordKind,
  type StoredRecord,
} from "./records.ts";

function createKindCache() {
  const recordsById: MapSignal<string, StoredRecord> = signal(new Map());
  const newestFirst = computed(() => sortNewestFirst(recordsById.value.values()));
  return { recordsById, newestFirst };
}

function sortNewestFirst(records: Iterable<StoredRecord>): StoredRecord[] {
  return [...records].sort((first, second) => second.updated - first.updated);
}

const cachesByKind = Object.fromEntries(RECORD_KINDS.map((kind) => [kind, createKindCache()]));
const errorsById: MapSignal<string, ErrorInfo> = signal(new Map());

/** The error of each record that is damaged or from a newer release, by id. */
export const invalidRecords: ReadonlySignal<ReadonlyMap<string, ErrorInfo>> = errorsById;

/** Returns the records of `kind`, newest first. The array is the same until one changes. */
export function listRecords<Kind extends RecordKind>(kind: Kind): readonly StoredRecord<Kind>[] {
  // `cacheRecord` files each record under its own kind.
  return cachesByKind[kind].newestFirst.value as StoredRecord<Kind>[];
}

export function listAllRecords(): StoredRecord[] {
  return sortNewestFirst(RECORD_KINDS.flatMap((kind) => listRecords(kind)));
}

export function findRecord<Kind extends RecordKind>(
  kind: Kind,
  id: string | undefined,
): StoredRecord<Kind> | undefined {
  const record = id === undefined ? undefined : cachesByKind[kind].recordsById.value.get(id);
  return record && hasKind(record, kind) ? record : undefined;
}

export function findRecordOfAnyKind(id: string): StoredRecord | undefined {
  return RECORD_KINDS.map((kind) => findRecord(kind, id)).find(Boolean);
}

/** Whether any record exists besides the state of tabs' controls and canvases. */
export const hasUserWork = computed(() =>
  RECORD_KINDS.some((kind) => isUserWork({ kind }) && listRecords(kind).length > 0),
);

export function evictRecord(id: string): void {
  batch(() => {
    deleteMapEntry(errorsById, id);
    for (const kind of RECORD_KINDS) deleteMapEntry(cachesByKind[kind].recordsById, id);
  });
}

export function cacheRecord(record: StoredRecord): void {
  batch(() => {
    deleteMapEntry(errorsById, record.id);
    setMapEntry(cachesByKind[record.kind].recordsById, record.id, record);
  });
}

function isCached({ id, kind, revision, updated, name }: StoredRecord): boolean {
  const cached = cachesByKind[kind].recordsById.peek().get(id);
  return cached?.revision === revision && cached.updated === updated && cached.name === name;
}

/**
 * Validates and caches values from the database. An `undefined` value is a deleted record.
 * An unchanged record keeps its identity, so nothing that derives from it is recomputed.
 */
export function cacheStoredValues(valuesById: ReadonlyMap<string, unknown>): void {
  const changedRecords: StoredRecord[] = [];
  batch(() => {
    for (const [id, value] of valuesById) {
      if (isValidRecord(value)) {
        deleteMapEntry(errorsById, id);
        if (!isCached(value)) changedRecords.push(value);
      } else {
        evictRecord(id);
        if (value !== undefined) setMapEntry(errorsById, id, describeInvalidRecord(value));
      }
    }
    // One copy per kind, and not one per record, keeps loading linear in the record count.
    for (const [kind, records] of Map.groupBy(changedRecords, (record) => record.kind)) {
      const { recordsById } = cachesByKind[kind];
      const updatedRecords = new Map(recordsById.peek());
      for (const record of records) updatedRecords.set(record.id, record);
      recordsById.value = updatedRecords;
    }
  });
}
