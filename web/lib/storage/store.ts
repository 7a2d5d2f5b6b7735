// Reads and writes records, and keeps each tab's cache equal to the database. A record whose write
// fails stays usable in memory, and the write is retried.
import { batch, computed, signal } from "@preact/signals-core";
import { memoizeAsync } from "../async.ts";
import { AppError, type ErrorInfo, getErrorName } from "../errors.ts";
import { dismissNotice, showNotice } from "../notices.ts";
import { createPreference, STORAGE_NAMESPACE } from "../preferences.ts";
import { deleteMapEntry, type MapSignal, setMapEntry } from "../signal_map.ts";
import * as database from "./database.ts";
import { checkPersistence, requestPersistence } from "./persistence.ts";
import {
  cacheRecord,
  cacheStoredValues,
  evictRecord,
  findRecord,
  findRecordOfAnyKind,
  invalidRecords,
  listAllRecords,
} from "./record_cache.ts";
import { isUserWork, type RecordKind, type StorageEntry, type StoredRecord } from "./records.ts";

export const STORAGE_NOTICE_TOPIC = "storage";
const MIN_RETRY_DELAY_MS = 3000;
/** A retry also waits this many times the failed write's duration, to bound the duty cycle. */
const RETRY_DELAY_FACTOR = 20;
const MAX_DELETION_LOG_LENGTH = 200;
/** Stands for a record whose read failed. It fails validation, so it is listed as damaged. */
const UNREADABLE_RECORD = {};

/** The ids that any tab deleted last. They tell a deleted record from one that was never written. */
const deletionLog = createPreference("localStorage", "deleted");
/** The entries that are not in the database yet, by id. */
const pendingWrites: MapSignal<string, StorageEntry> = signal(new Map());
/** The error of each pending write whose last attempt failed, by id. */
const writeErrors: MapSignal<string, ErrorInfo> = signal(new Map());
let changeChannel: BroadcastChannel | undefined;
let retryTimer: ReturnType<typeof setTimeout> | undefined;

/** Whether the last attempt to write the record `id` failed. */
export function isUnsaved(id: string): boolean {
  return writeErrors.value.has(id);
}

/** Whether a write of the user's work is pending or has failed. */
export const hasUnwrittenWork = computed(() =>
  [...pendingWrites.value.values()].some(({ record }) => isUserWork(record)),
);

function getDeletedIds(): string[] {
  return deletionLog.get()?.split("\n") ?? [];
}

function toStorageError(error: unknown): ErrorInfo {
  const errorName = getErrorName(error);
  if (errorName === "QuotaExceededError") return { code: "storage_full" };
  if (errorName === "VersionError") return { code: "storage_newer" };
  return { code: "storage_unavailable" };
}

function reportStorageError(error: unknown): void {
  showNotice(toStorageError(error), STORAGE_NOTICE_TOPIC);
}

/** Caches the database's values, except where this tab has a newer one that is not written yet. */
function applyStoredValues(values: (readonly [id: string, value: unknown])[]): void {
  cacheStoredValues(new Map(values.filter(([id]) => !pendingWrites.peek().has(id))));
}

/** Reads each record in its own transaction, so that an unreadable one hides no other. */
async function refreshRecords(ids: string[]): Promise<void> {
  const cachedBefore = ids.map(findRecordOfAnyKind);
  const values = await Promise.all(
    ids.map((id, index) =>
      database.readRecord(id).catch(() => cachedBefore[index] ?? UNREADABLE_RECORD),
    ),
  );
  applyStoredValues(
    // A record that was saved or deleted during the reads is newer than the value that was read.
    ids.flatMap((id, index) =>
      findRecordOfAnyKind(id) === cachedBefore[index] ? [[id, values[index]] as const] : [],
    ),
  );
}

async function refreshAllRecords(): Promise<void> {
  const storedIds = await database.listIds();
  const cachedIds = [...listAllRecords().map(({ id }) => id), ...invalidRecords.peek().keys()];
  await refreshRecords([...new Set([...storedIds, ...cachedIds])]);
}

/** Refreshes one record. Consecutive changes by another tab are read and applied in order. */
export async function refreshRecord(id: string): Promise<void> {
  const value = await database
    .readRecord(id)
    .catch(() => findRecordOfAnyKind(id) ?? UNREADABLE_RECORD);
  applyStoredValues([[id, value]]);
}

function warnOfUnsavedWork(event: BeforeUnloadEvent): void {
  const records = [...pendingWrites.peek().values()].map(({ record }) => record);
  if (records.some((record) => isUserWork(record) && isUnsaved(record.id))) event.preventDefault();
}

/** Loads every record, once, and follows other tabs' changes from then on. Never rejects. */
export const loadStorage = memoizeAsync(async () => {
  changeChannel = new BroadcastChannel(STORAGE_NAMESPACE);
  changeChannel.onmessage = (event: MessageEvent<string>) => refreshRecord(event.data);
  // No tab announces that the browser or the user has cleared the database.
  addEventListener("visibilitychange", () => {
    if (!document.hidden) refreshAllRecords().catch(() => {});
  });
  addEventListener("beforeunload", warnOfUnsavedWork);
  checkPersistence();
  await refreshAllRecords().catch(reportStorageError);
});

/**
 * Returns the current version of a record, with its file if it has a readable one.
 * @throws {AppError} If the record is invalid, deleted or unreadable.
 */
export async function loadEntry<Kind extends RecordKind>(
  kind: Kind,
  id: string,
): Promise<StorageEntry<Kind>> {
  const pending = pendingWrites.peek().get(id);
  const stored = await database.readEntry(id).catch(() => undefined);
  if (stored && !pending) applyStoredValues([[id, stored.record]]);
  const record = findRecord(kind, id);
  if (record) {
    const file = pending?.file ?? stored?.file;
    return { record, file: file instanceof Uint8Array ? file : undefined };
  }
  const validationError = invalidRecords.peek().get(id);
  if (validationError) throw new AppError(validationError);
  if (!stored) throw new AppError({ code: "storage_unreadable" });
  throw new AppError({ code: getDeletedIds().includes(id) ? "record_gone" : "not_stored" });
}

/** Like `loadEntry`, but also throws an `AppError` if the file is missing or unreadable. */
export async function loadEntryWithFile<Kind extends RecordKind>(
  kind: Kind,
  id: string,
): Promise<Required<StorageEntry<Kind>>> {
  const { record, file } = await loadEntry(kind, id);
  if (!file) throw new AppError({ code: "file_unreadable", values: { name: record.name } });
  return { record, file };
}

function scheduleRetry(delayMs: number): void {
  clearTimeout(retryTimer);
  retryTimer = setTimeout(() => {
    for (const id of writeErrors.peek().keys()) writePendingEntry(id);
  }, delayMs);
}

async function writePendingEntry(id: string): Promise<void> {
  const entry = pendingWrites.peek().get(id);
  const startTime = performance.now();
  try {
    await database.writeEntry(() => pendingWrites.peek().get(id));
  } catch (error) {
    if (!pendingWrites.peek().has(id)) return; // It was deleted, or a later write succeeded.
    // Only the first failure is reported, so that a dismissed notice does not return on each retry.
    if (!writeErrors.peek().has(id)) reportStorageError(error);
    setMapEntry(writeErrors, id, toStorageError(error));
    scheduleRetry(MIN_RETRY_DELAY_MS + RETRY_DELAY_FACTOR * (performance.now() - startTime));
    return;
  }
  changeChannel?.postMessage(id);
  batch(() => {
    if (pendingWrites.peek().get(id) === entry) discardPendingWrite(id);
    if (!writeErrors.peek().size) dismissNotice(STORAGE_NOTICE_TOPIC);
  });
}

function discardPendingWrite(id: string): void {
  deleteMapEntry(pendingWrites, id);
  deleteMapEntry(writeErrors, id);
}

/**
 * Lists `record` synchronously, then writes it. Never rejects: see `isUnsaved`.
 * @param file If omitted, the record retains the file that it has.
 */
export function saveRecord(record: StoredRecord, file?: Uint8Array): Promise<void> {
  const pendingFile = pendingWrites.peek().get(record.id)?.file;
  batch(() => {
    setMapEntry(pendingWrites, record.id, { record, file: file ?? pendingFile });
    cacheRecord(record);
  });
  if (isUserWork(record)) requestPersistence();
  return writePendingEntry(record.id);
}

/** Unlists the record `id` synchronously, then deletes it and its file. Never rejects. */
export async function deleteRecord(id: string): Promise<void> {
  const wasUnsaved = writeErrors.peek().has(id);
  deletionLog.set([...getDeletedIds(), id].slice(-MAX_DELETION_LOG_LENGTH).join("\n"));
  batch(() => {
    discardPendingWrite(id);
    evictRecord(id);
  });
  try {
    await database.deleteEntry(id);
  } catch (error) {
    if (!wasUnsaved) reportStorageError(error);
  }
  changeChannel?.postMessage(id);
  // The deletion may have freed enough space for the writes that failed.
  if (writeErrors.peek().size) scheduleRetry(0);
  else if (wasUnsaved) dismissNotice(STORAGE_NOTICE_TOPIC);
}
