// The worker's own calls, which `WorkerCalls` in lib/worker/protocol.ts declares.
import { getCallAssets } from "../lib/worker/assets.ts";
import { cacheDownloads, createDamagedAssetError, WorkerError } from "../lib/worker/downloads.ts";
import type { DownloadProgress, WorkerCalls } from "../lib/worker/protocol.ts";
import { AssetSource } from "./asset_source.ts";
import { IS_SANDBOXED } from "./environment.ts";
import { yieldToEventLoop } from "./event_loop.ts";
import { installPackage } from "./package_installer.ts";
import { resolveInput, runProgram } from "./program.ts";
import { PythonRuntime } from "./runtime.ts";

type ProgressHandler = (progress: DownloadProgress) => void;
type CallHandlers = {
  [Name in keyof WorkerCalls]: (
    sendItem: (item: WorkerCalls[Name]["item"]) => void,
    ...parameters: WorkerCalls[Name]["parameters"]
  ) => WorkerCalls[Name]["result"] | Promise<WorkerCalls[Name]["result"]>;
};

const SUBSET_PATH = "/tmp/subset.npz";

let runtime: PythonRuntime | undefined;
let startProgress: DownloadProgress | undefined;
let onStartProgress: ProgressHandler | undefined;

function startRuntime(): Promise<PythonRuntime> {
  return PythonRuntime.start(IS_SANDBOXED, (progress) => {
    startProgress = progress;
    onStartProgress?.(progress);
  });
}

// Python starts at once, since the page's script may still be loading. A sandbox has to wait for
// its assets, which come with the call.
const earlyStart = IS_SANDBOXED ? undefined : startRuntime();
earlyStart?.catch(() => {}); // "worker.start" reports the failure

export function getRuntime(): PythonRuntime {
  if (!runtime) throw new Error('"worker.start" has not finished.');
  return runtime;
}

/** Returns the contents of the assets of `callName`, by name. */
async function readCallAssets(
  callName: keyof WorkerCalls,
  onProgress: ProgressHandler,
): Promise<Record<string, Uint8Array>> {
  const names = getCallAssets(callName);
  const assets = new AssetSource(names, onProgress);
  const entries = names.map(async (name) => [name, await assets.readBytes(name)] as const);
  return Object.fromEntries(await Promise.all(entries));
}

export const CALL_HANDLERS: CallHandlers = {
  "worker.ping": () => undefined,

  async "worker.cache_downloads"() {
    await cacheDownloads();
    return undefined;
  },

  async "worker.start"(sendProgress) {
    onStartProgress = sendProgress;
    if (startProgress) sendProgress(startProgress);
    runtime = await (earlyStart ?? startRuntime());
    return { simdFailure: runtime.simdFailure };
  },

  async "worker.load_examples"(sendProgress) {
    const assets = await readCallAssets("worker.load_examples", sendProgress);
    getRuntime().installArchive(assets["numpy-random"]);
    await yieldToEventLoop();
    getRuntime().writeFile(SUBSET_PATH, assets.subset);
    try {
      return getRuntime().callEndpoint("datasets.store.load_bundled_mnist", [SUBSET_PATH]);
    } catch (error) {
      throw error instanceof WorkerError ? createDamagedAssetError("subset") : error;
    }
  },

  async "worker.load_course"(sendProgress) {
    const { course } = await readCallAssets("worker.load_course", sendProgress);
    getRuntime().installArchive(course);
    return undefined;
  },

  async "worker.load_all_mnist"(sendProgress) {
    const assets = await readCallAssets("worker.load_all_mnist", sendProgress);
    for (const [name, bytes] of Object.entries(assets)) {
      getRuntime().installFile(`digitlab/data/mnist/${name}`, bytes);
    }
    return undefined;
  },

  "worker.install_package": (_sendItem, archive) => installPackage(getRuntime().pyodide, archive),

  "worker.mount_files": (_sendItem, files) => getRuntime().mountFiles(files),

  "worker.run_program": (sendItem, program) => runProgram(getRuntime(), program, sendItem),

  "worker.send_input": (_sendItem, line) => resolveInput(line),
};
