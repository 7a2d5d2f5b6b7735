// Backs up every record, and merges a backup into storage.
import { AppError } from "../errors.ts";
import { decodeBackup, encodeBackup } from "./backup_format.ts";
import { getUniqueName, getUniquePath } from "./names.ts";
import {
  findRecord,
  findRecordOfAnyKind,
  invalidRecords,
  listAllRecords,
  listRecords,
} from "./record_cache.ts";
import {
  describeInvalidRecord,
  isValidRecord,
  requiresFile,
  type StorageEntry,
  type StoredRecord,
} from "./records.ts";
import { loadEntry, refreshRecord, saveRecord } from "./store.ts";

export interface Backup {
  blob: Blob;
  /** The records that are invalid, or whose file is unreadable. */
  incompleteNames: string[];
}

export interface RestoreResult {
  addedRecords: StoredRecord[];
  /** The records whose file is in neither the backup nor storage. */
  incompleteNames: string[];
}

function isFileMissing({ record, file }: StorageEntry): boolean {
  return requiresFile(record) && !file;
}

export async function createBackup(): Promise<Backup> {
  const incompleteNames: string[] = [];
  async function* loadEntries(): AsyncGenerator<StorageEntry> {
    // A record is also listed as invalid after a failed read, which may succeed this time.
    await Promise.all([...invalidRecords.peek().keys()].map(refreshRecord));
    for (const { kind, id } of listAllRecords()) {
      // It rejects if another tab has deleted the record, or if it has become invalid.
      const entry = await loadEntry(kind, id).catch(() => undefined);
      if (!entry) continue;
      if (isFileMissing(entry)) incompleteNames.push(entry.record.name);
      yield entry;
    }
    for (const { values } of invalidRecords.peek().values()) {
      incompleteNames.push(String(values?.name));
    }
  }
  return { blob: await encodeBackup(loadEntries()), incompleteNames };
}

/** Returns the id under which `record` is restored if its own id is in use. */
function getCopyId({ id, revision }: StoredRecord): string {
  return `${id} ${revision}`;
}

/** Returns the stored record with the contents of `record`. A data set never changes. */
function findEquivalentRecord(record: StoredRecord): StoredRecord | undefined {
  const existing = findRecord(record.kind, record.id);
  const isEqual = existing && (existing.revision === record.revision || record.kind === "data");
  return isEqual ? existing : findRecord(record.kind, getCopyId(record));
}

/** Returns `record` with a path that no stored file of its project has. */
function resolvePathConflict(record: StoredRecord<"file">): StoredRecord<"file"> {
  const siblings = listRecords("file").filter(({ data }) => data.project === record.data.project);
  const path = getUniquePath(record.data.path, new Set(siblings.map(({ data }) => data.path)));
  return { ...record, name: path, data: { ...record.data, path } };
}

/** Returns `record` with an id and a name that no stored record has. */
function resolveConflicts(record: StoredRecord): StoredRecord {
  const { id, kind, name } = record;
  const isIdInUse =
    findRecordOfAnyKind(id) || invalidRecords.peek().get(id)?.code === "newer_record";
  const unusedId = isIdInUse ? getCopyId(record) : id;
  if (record.kind === "file") return { ...resolvePathConflict(record), id: unusedId };
  return { ...record, id: unusedId, name: name && getUniqueName(kind, name) };
}

/**
 * Adds the records and files of a backup that storage lacks, and replaces nothing that is readable.
 * @throws {AppError} If `backupFile` or any record in it is invalid. Nothing is added then.
 */
export async function restoreBackup(backupFile: File): Promise<RestoreResult> {
  const entries = (await decodeBackup(backupFile)).map(({ record, file }): StorageEntry => {
    if (!isValidRecord(record)) throw new AppError(describeInvalidRecord(record));
    return { record, file };
  });
  const result: RestoreResult = { addedRecords: [], incompleteNames: [] };
  for (const entry of entries) {
    const existing = findEquivalentRecord(entry.record);
    if (existing && !requiresFile(existing)) continue;
    if (existing && !isFileMissing(await loadEntry(existing.kind, existing.id))) continue;
    const record = existing ?? resolveConflicts(entry.record);
    if (isFileMissing(entry)) {
      result.incompleteNames.push(record.name);
      if (existing) continue;
    }
    result.addedRecords.push(record);
    await saveRecord(record, entry.file);
  }
  return result;
}
