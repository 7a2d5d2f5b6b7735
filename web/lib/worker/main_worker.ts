// The main worker, which holds the networks, the data sets and the user's run.
import { computed, type ReadonlySignal, signal } from "@preact/signals-core";
import { memoizeAsync } from "../async.ts";
import { type ErrorInfo, toErrorInfo } from "../errors.ts";
import { WorkerClient } from "./client.ts";
import type { CallFunction, DownloadProgress, RuntimeInfo } from "./protocol.ts";

const PING_INTERVAL_MS = 1000;
/** Unanswered intervals after which the worker is reported as unresponsive. */
const MAX_MISSED_PINGS = 15;
/** Compiling the interpreter blocks the worker for a long time on a slow phone. */
const MAX_MISSED_PINGS_WHILE_LOADING = 60;

const runtimeInfo = signal<RuntimeInfo | undefined>(undefined);
const isRestored = signal(false);
const fatalError = signal<ErrorInfo | undefined>(undefined);
const isUnresponsive = signal(false);
const progress = signal<DownloadProgress | undefined>(undefined);

/** The progress of the main worker's current download, if there is one. */
export const downloadProgress: ReadonlySignal<DownloadProgress | undefined> = progress;
/** Whether calls are being served, which begins shortly before `workerStatus` is "ready". */
export const hasWorkerStarted = computed(() => runtimeInfo.value !== undefined);
/** Why NumPy uses its stock loops. `undefined` if the SIMD kernels are active. */
export const simdFailure = computed(() => runtimeInfo.value?.simdFailure);
export const workerError = computed<ErrorInfo | undefined>(
  () => fatalError.value ?? (isUnresponsive.value ? { code: "silent" } : undefined),
);
export const workerStatus = computed<"loading" | "ready" | "error">(() => {
  if (workerError.value) return "error";
  return isRestored.value ? "ready" : "loading";
});

/** Records that the tab's saved state is restored, which makes `workerStatus` "ready". */
export function markWorkerReady(): void {
  isRestored.value = true;
}

/**
 * Pings `client`, because a worker that the browser kills raises no event. It counts intervals,
 * not elapsed time, which also passes while the device sleeps.
 */
function startHeartbeat(client: WorkerClient): void {
  let missedCount = 0;
  setInterval(async () => {
    missedCount += 1;
    const limit = isRestored.value ? MAX_MISSED_PINGS : MAX_MISSED_PINGS_WHILE_LOADING;
    if (missedCount > limit) isUnresponsive.value = true;
    if (missedCount > 1 || client.isTerminated) return;
    await client.call("worker.ping", []).catch(() => {}); // `fatalError` reports a termination
    missedCount = 0;
    isUnresponsive.value = false;
  }, PING_INTERVAL_MS);
}

/** Resolves once Python has started. If it cannot, `workerError` is set and this never settles. */
export const getMainWorker = memoizeAsync(async (): Promise<WorkerClient> => {
  const client = new WorkerClient(FIRST_WORKER, {
    onProgress: (latestProgress) => {
      progress.value = latestProgress;
    },
    onCrash: () => {
      fatalError.value = { code: "crashed" };
    },
  });
  startHeartbeat(client);
  try {
    runtimeInfo.value = await client.start();
    return client;
  } catch (error) {
    fatalError.value = toErrorInfo(error);
    return new Promise(() => {});
  }
});

/** Resolves once the main worker has the bundled MNIST examples and `numpy.random`. */
export async function loadExamples(): Promise<void> {
  await (await getMainWorker()).loadExamples();
}

/** Calls the main worker, once it has started. */
export const call: CallFunction = async (name, parameters, options) =>
  (await getMainWorker()).call(name, parameters, options);

/** Calls the main worker, once it has loaded the examples. */
export const callWithExamples: CallFunction = async (name, parameters, options) => {
  await loadExamples();
  return call(name, parameters, options);
};
