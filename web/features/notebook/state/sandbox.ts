// The sandboxed worker in which programs run, and what the page has sent to it.
import { type ReadonlySignal, signal } from "@preact/signals-core";
import type { ErrorInfo } from "../../../lib/errors.ts";
import { ACTION_TOPIC, showNotice } from "../../../lib/notices.ts";
import { refreshMnistCacheStatus } from "../../../lib/offline/mnist_cache.ts";
import { currentView } from "../../../lib/router.ts";
import { listRecords, loadEntryWithFile } from "../../../lib/storage/index.ts";
import type {
  CompletionEntry,
  ImportedDataset,
  RgbaImage,
  Subject,
} from "../../../lib/worker/api.generated.ts";
import { LazyWorker, type WorkerClient } from "../../../lib/worker/client.ts";
import type { CallFunction } from "../../../lib/worker/protocol.ts";
import { createSandbox } from "../../../lib/worker/sandbox.ts";
import { getDatasetSource } from "../../datasets/state/datasets.ts";
import { photo } from "../../recognition/state/photo.ts";
import { inputSubject } from "../../recognition/state/subject.ts";
import { selectedDatasetId } from "../../training/state/workspace.ts";
import { completionsSchema, parseSandboxValue } from "./reply_schemas.ts";

/** A user's network is stopped if it blocks the sandbox for this long. */
const PREDICTION_TIMEOUT_SECONDS = 8;
const PING_INTERVAL_MS = 500;

/** Completion entries by the name that precedes the dot, such as "np". */
export type Completions = Record<string, CompletionEntry[]>;

const sandbox = new LazyWorker(createSandbox);
/** The setup tasks that each worker has started, by key. */
const setupTasks = new WeakMap<WorkerClient, Map<string, Promise<unknown>>>();
/** The photo that each worker holds. */
const sentPhotos = new WeakMap<WorkerClient, RgbaImage>();
const loadedCompletions = signal<Completions | undefined>(undefined);

export const sandboxDownloadProgress = sandbox.downloadProgress;
export const completions: ReadonlySignal<Completions | undefined> = loadedCompletions;

/** Runs `task` once for each worker and `key`, and again only if it fails. */
function runSetupOnce(
  client: WorkerClient,
  key: string,
  task: () => Promise<unknown>,
): Promise<unknown> {
  const tasks = setupTasks.get(client) ?? new Map<string, Promise<unknown>>();
  setupTasks.set(client, tasks);
  const attempt =
    tasks.get(key) ??
    task().catch((error: unknown) => {
      tasks.delete(key);
      throw error;
    });
  tasks.set(key, attempt);
  return attempt;
}

/** Returns the sandbox's client once it can run a program. */
export async function prepareSandbox(): Promise<WorkerClient> {
  const client = sandbox.getClient();
  await client.start();
  await runSetupOnce(client, "snapshot", async () => {
    await client.call("notebook.runner.take_initial_snapshot", []);
    loadedCompletions.value ??= parseSandboxValue(
      completionsSchema,
      await client.call("notebook.reference.get_completions", []),
    );
  });
  return client;
}

/**
 * Sends all of MNIST, and returns whether that succeeded. A program that does not read it can run
 * without it, so a failure is not an error, and is repeated only if `retries` is set.
 */
export async function sendMnist(client: WorkerClient, { retries = false } = {}): Promise<boolean> {
  const loadMnist = async () => {
    try {
      await client.loadAllMnist();
      return true;
    } catch {
      return false;
    } finally {
      refreshMnistCacheStatus();
    }
  };
  return retries ? loadMnist() : (await runSetupOnce(client, "mnist", loadMnist)) === true;
}

/** Starts the sandbox ahead of a run. A failure is reported when a program is run. */
export function preloadSandbox(): void {
  prepareSandbox()
    .then((client) => currentView.peek() === "code" && sendMnist(client))
    .catch(() => {});
}

/** Terminates the sandbox, which is the only way to end an infinite loop, and starts another. */
export function restartSandbox(reason: ErrorInfo): void {
  sandbox.terminate(reason);
  preloadSandbox();
}

/** Sends each of the user's data sets once, and returns their descriptions. */
export async function sendDatasets(client: WorkerClient): Promise<ImportedDataset[]> {
  const datasets: ImportedDataset[] = [];
  for (const { id, name } of listRecords("data")) {
    const { files, labelColumn, prepare } = getDatasetSource(id);
    try {
      await runSetupOnce(client, `dataset ${id}`, async () => {
        const { file } = await loadEntryWithFile("data", id);
        await client.call("notebook.runner.install_dataset", [id, file]);
      });
    } catch {
      continue; // an unreadable data set must not stop programs that do not use it
    }
    const options = { label_column: labelColumn, prepare };
    const isSelected = id === selectedDatasetId.value;
    datasets.push({ id, name, file_names: files, ...options, is_selected: isSelected });
  }
  return datasets;
}

async function sendPhoto(client: WorkerClient): Promise<void> {
  const pixels = photo.value?.pixels;
  if (!pixels || sentPhotos.get(client) === pixels) return;
  await client.call("recognition.photos.set_photo", [pixels]);
  sentPhotos.set(client, pixels);
}

/** Returns what the canvas shows, after sending what Python needs to read it. */
export async function sendCanvas(client: WorkerClient): Promise<Subject> {
  const subject = inputSubject.value;
  if (subject.kind === "photo") await sendPhoto(client);
  if (subject.kind === "example") await client.loadExamples();
  return subject;
}

/**
 * Restarts the sandbox if a ping goes unanswered for too long. A long job answers pings between
 * its time slices, so only one prediction has to fit in the timeout. Returns the stop function.
 */
function startWatchdog(client: WorkerClient): () => void {
  let timeoutId: ReturnType<typeof setTimeout> | undefined;
  const handleTimeout = () => {
    const values = { seconds: PREDICTION_TIMEOUT_SECONDS };
    const error = { code: "external_model_timeout", values };
    showNotice(error, ACTION_TOPIC);
    restartSandbox(error);
  };
  const cancelTimeout = () => {
    clearTimeout(timeoutId);
    timeoutId = undefined;
  };
  const intervalId = setInterval(() => {
    timeoutId ??= setTimeout(handleTimeout, 1000 * PREDICTION_TIMEOUT_SECONDS);
    client.call("worker.ping", []).then(cancelTimeout, cancelTimeout);
  }, PING_INTERVAL_MS);
  return () => {
    clearInterval(intervalId);
    cancelTimeout();
  };
}

/** Returns a function that calls endpoints about the networks in `client`, with a timeout. */
export function createNetworkCaller(client: WorkerClient): CallFunction {
  return async (name, parameters, options) => {
    await client.loadExamples();
    const dataset = (await sendDatasets(client)).find(({ is_selected }) => is_selected);
    if (dataset) await client.call("notebook.runner.load_dataset", [dataset.id]);
    await sendPhoto(client);
    const stopWatchdog = startWatchdog(client);
    try {
      return await client.call(name, parameters, options);
    } finally {
      stopWatchdog();
    }
  };
}
