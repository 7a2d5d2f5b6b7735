// IndexedDB access. A record and its file are written atomically, in one transaction.
import { type DBSchema, type IDBPDatabase, type IDBPTransaction, openDB } from "idb";
import { getErrorName } from "../errors.ts";
import { STORAGE_NAMESPACE } from "../preferences.ts";
import type { StorageEntry } from "./records.ts";

/** Values are `unknown` because another release, or corruption, may have written anything. */
interface Schema extends DBSchema {
  records: { key: string; value: unknown; indexes: { kind: string } };
  files: { key: string; value: unknown };
}
type Database = IDBPDatabase<Schema>;
type WriteTransaction = IDBPTransaction<Schema, ["records", "files"], "readwrite">;

const DATABASE_VERSION = 1;
/**
 * A larger file is stored as a Blob, because Chromium aborts the write of an array of 200 MB.
 * Smaller files stay arrays, because Safari's private mode cannot store a Blob.
 */
const MAX_ARRAY_BYTES = 100e6;

let sharedConnection: Promise<Database> | undefined;

async function openDatabase(): Promise<Database> {
  const database: Database = await openDB<Schema>(STORAGE_NAMESPACE, DATABASE_VERSION, {
    upgrade(newDatabase) {
      newDatabase.createObjectStore("records", { keyPath: "id" }).createIndex("kind", "kind");
      newDatabase.createObjectStore("files");
    },
    // Another tab is upgrading or deleting the database, and is blocked until this one closes it.
    blocking: () => database.close(),
  });
  return database;
}

/** Runs `operation`, and retries once on a new connection: Safari closes it in the background. */
async function runOperation<Result>(
  operation: (database: Database) => Promise<Result>,
  canRetry = true,
): Promise<Result> {
  sharedConnection ??= openDatabase();
  const connection = sharedConnection;
  try {
    return await operation(await connection);
  } catch (error) {
    if (getErrorName(error) === "QuotaExceededError") throw error;
    if (sharedConnection === connection) sharedConnection = undefined;
    connection.then((database) => database.close()).catch(() => {});
    if (!canRetry) throw error;
    return runOperation(operation, false);
  }
}

function runWriteTransaction(
  createRequests: (transaction: WriteTransaction) => Promise<unknown>[],
): Promise<void> {
  return runOperation(async (database) => {
    const transaction: WriteTransaction = database.transaction(["records", "files"], "readwrite");
    const requests = createRequests(transaction);
    transaction.commit(); // Without an explicit commit, an immediate reload would abort it.
    try {
      await Promise.all([transaction.done, ...requests]);
    } catch (error) {
      throw transaction.error ?? error;
    }
  });
}

export function listIds(): Promise<string[]> {
  return runOperation((database) => database.getAllKeys("records"));
}

export function readRecord(id: string): Promise<unknown> {
  return runOperation((database) => database.get("records", id));
}

export function readEntry(id: string): Promise<{ record: unknown; file: unknown }> {
  return runOperation(async (database) => {
    const transaction = database.transaction(["records", "files"]);
    const [record, file] = await Promise.all([
      transaction.objectStore("records").get(id),
      transaction.objectStore("files").get(id),
      transaction.done,
    ]);
    return { record, file: file instanceof Blob ? new Uint8Array(await file.arrayBuffer()) : file };
  });
}

function serializeFile(file: Uint8Array): Uint8Array | Blob {
  return file.length > MAX_ARRAY_BYTES ? new Blob([file as Uint8Array<ArrayBuffer>]) : file; // not shared
}

/** @param getLatestEntry Called on each attempt, so that a retry never writes an outdated entry. */
export function writeEntry(getLatestEntry: () => StorageEntry | undefined): Promise<void> {
  return runWriteTransaction((transaction) => {
    const entry = getLatestEntry();
    if (!entry) return [];
    const requests = [transaction.objectStore("records").put(entry.record)];
    if (entry.file)
      requests.push(
        transaction.objectStore("files").put(serializeFile(entry.file), entry.record.id),
      );
    return requests;
  });
}

export function deleteEntry(id: string): Promise<void> {
  return runWriteTransaction((transaction) => [
    transaction.objectStore("records").delete(id),
    transaction.objectStore("files").delete(id),
  ]);
}
