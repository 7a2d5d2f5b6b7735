// The user's data sets: their records in storage, and their examples in the main worker.
// Other features' state imports this module, so it imports no other feature.
import { computed, signal } from "@preact/signals-core";
import { downloadFile, toFileName } from "../../../lib/files.ts";
import { runAction } from "../../../lib/notices.ts";
import {
  createRecord,
  findRecord,
  getUniqueName,
  listRecords,
  loadEntryWithFile,
  type StoredRecord,
  saveRecord,
} from "../../../lib/storage/index.ts";
import type { DatasetPreview } from "../../../lib/worker/api.generated.ts";
import { call, callWithExamples } from "../../../lib/worker/main_worker.ts";
import {
  type DatasetInfo,
  type DatasetSource,
  deserializeDataset,
  serializeDataset,
} from "./serialization.ts";

export const MNIST_ID = "mnist";

/** The records that this tab has loaded. They remain usable if another tab deletes them. */
const loadedRecords = signal<ReadonlyMap<string, StoredRecord<"data">>>(new Map());
let pendingSave = Promise.resolve();

/** Newest first. */
export const savedDatasets = computed(() => listRecords("data").map(deserializeDataset));

function retainRecord(record: StoredRecord<"data">): void {
  loadedRecords.value = new Map(loadedRecords.peek()).set(record.id, record);
}

/** Returns a data set that is saved, or that this tab has loaded. MNIST is neither. */
export function findDataset(id: string): DatasetInfo | undefined {
  const record = findRecord("data", id) ?? loadedRecords.value.get(id);
  return record && deserializeDataset(record);
}

export function getDatasetName(id: string): string | undefined {
  return id === MNIST_ID ? "MNIST" : findDataset(id)?.name;
}

/** Returns how a script reads a data set. For drawings, the file is the one that Download saves. */
export function getDatasetSource(id: string): DatasetSource {
  const dataset = findDataset(id);
  if (dataset?.source.files.length) return dataset.source;
  return { files: [toFileName(dataset?.name ?? "", "npz")], labelColumn: "", prepare: "keep" };
}

/**
 * Makes sure that the main worker holds the data set `id`. To bound its memory, the worker then
 * evicts every other data set except MNIST, the run's and `selectedId`.
 */
export async function loadDataset(id: string, selectedId = id): Promise<void> {
  if (id === MNIST_ID || (await callWithExamples("datasets.store.is_dataset_loaded", [id]))) return;
  const { record, file } = await loadEntryWithFile("data", id);
  await call("datasets.store.restore_dataset", [id, file, selectedId]);
  retainRecord(record);
}

/** Returns the `.npz` file of a data set that the main worker holds. */
export function exportDataset(id: string): Promise<Uint8Array<ArrayBuffer>> {
  return call("datasets.store.export_dataset", [id]);
}

export async function downloadDataset(id: string, selectedId: string): Promise<void> {
  await loadDataset(id, selectedId);
  downloadFile(getDatasetName(id) ?? "", "npz", await exportDataset(id));
}

/** Saves a data set that the worker holds, if it is new or another tab has deleted it. */
export async function ensureDatasetSaved(id: string): Promise<void> {
  const record = loadedRecords.peek().get(id);
  if (!record || findRecord("data", id)) return;
  const file = await exportDataset(id);
  await saveRecord({ ...record, name: getUniqueName("data", record.name, id) }, file);
}

/** Saves the data set `id` without blocking the caller. An error becomes a notice. */
export function saveDatasetInBackground(id: string): void {
  pendingSave = runAction(() => ensureDatasetSaved(id));
}

/** Resolves once the latest new data set has been passed to storage. */
export function waitForDatasetSave(): Promise<void> {
  return pendingSave;
}

/** Turns the worker's pending import into a data set, which is not yet saved. Returns its id. */
export async function createDataset(
  { id, name }: { id?: string; name: string },
  source: DatasetSource,
  preview: DatasetPreview,
): Promise<string> {
  const data = serializeDataset(source, preview);
  const record = createRecord("data", data, { id, name: getUniqueName("data", name) });
  await call("datasets.store.accept_import", [record.id]);
  retainRecord(record);
  return record.id;
}
