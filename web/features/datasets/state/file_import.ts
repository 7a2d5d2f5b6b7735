// Imports the user's files, and holds the result until the user accepts or discards it.
import { batch, computed, type ReadonlySignal, signal } from "@preact/signals-core";
import { LatestRequest } from "../../../lib/async.ts";
import type { ErrorInfo } from "../../../lib/errors.ts";
import type { Upload } from "../../../lib/files.ts";
import { runAction } from "../../../lib/notices.ts";
import { navigate } from "../../../lib/router.ts";
import type { ImportSummary, RequestedMode } from "../../../lib/worker/api.generated.ts";
import { call, callWithExamples } from "../../../lib/worker/main_worker.ts";
import { createDataset, saveDatasetInBackground } from "./datasets.ts";
import { createPipelinedDecoder } from "./image_decoder.ts";
import { selectDataset } from "./selection.ts";

const MAX_DATASET_NAME_LENGTH = 80;

interface ImportRequest {
  uploads: readonly Upload[];
  labelColumn?: string;
  mode: RequestedMode;
}

export interface PendingImport extends ImportSummary {
  request: ImportRequest;
  /** The names of the top-level files and directories. */
  fileNames: string[];
}

const importRequests = new LatestRequest();
/** The latest request, which is repeated with a label column if its labels were ambiguous. */
let lastRequest: ImportRequest | undefined;
const isRunning = signal(false);
const error = signal<ErrorInfo | undefined>(undefined);
const pending = signal<PendingImport | undefined>(undefined);

export const isImporting: ReadonlySignal<boolean> = isRunning;
export const importError: ReadonlySignal<ErrorInfo | undefined> = error;
/** The last successful import. It remains if a later one fails. */
export const pendingImport: ReadonlySignal<PendingImport | undefined> = pending;
export const hasPendingImport = computed(() => pending.value !== undefined);

async function runImport(request: ImportRequest): Promise<void> {
  const abortSignal = importRequests.start();
  lastRequest = request;
  isRunning.value = true;
  await runAction(async () => {
    const options = { signal: abortSignal };
    const paths = await callWithExamples("worker.mount_files", [request.uploads], options);
    const summary = await call(
      "datasets.file_import.import_files",
      [paths, request.labelColumn, request.mode],
      { ...options, onRequest: createPipelinedDecoder() },
    );
    const fileNames = paths.map((path) => path.slice(path.lastIndexOf("/") + 1));
    pending.value = { ...summary, request, fileNames };
  }, error);
  if (!abortSignal.aborted) isRunning.value = false;
}

/** Opens the Data view and imports `uploads`, cancelling any import that is running. */
export async function importUploads(uploads: readonly Upload[]): Promise<void> {
  if (!uploads.length) return;
  navigate("data", "sets");
  await runImport({ uploads, mode: "auto" });
}

/** Repeats the import that failed because its labels were ambiguous. */
export async function retryWithLabelColumn(labelColumn: "first" | "last"): Promise<void> {
  if (lastRequest) await runImport({ ...lastRequest, labelColumn });
}

/** Repeats the pending import with another preprocessing `mode`. */
export async function changePreprocessingMode(mode: RequestedMode): Promise<void> {
  const request = pending.peek()?.request;
  if (request) await runImport({ ...request, mode });
}

/** Forgets the pending import and its error, and cancels a running one. */
export function resetImportState(): void {
  importRequests.abort();
  batch(() => {
    pending.value = undefined;
    error.value = undefined;
    isRunning.value = false;
  });
}

export async function discardImport(): Promise<void> {
  resetImportState();
  await call("datasets.store.discard_import", []);
}

/** Makes the pending import the selected data set, saves it, and opens the Train view. */
export async function acceptImport(): Promise<void> {
  const accepted = pending.peek();
  if (!accepted) return;
  resetImportState();
  const { fileNames, request, mode, preview } = accepted;
  const name = fileNames.join(", ").slice(0, MAX_DATASET_NAME_LENGTH);
  const source = { files: fileNames, labelColumn: request.labelColumn ?? "", prepare: mode };
  const id = await createDataset({ name }, source, preview);
  await selectDataset(id);
  saveDatasetInBackground(id);
  navigate("train", "");
}
