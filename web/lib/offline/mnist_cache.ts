// The full MNIST files. They are too large to cache on every visit, so they are cached on demand.
import { type ReadonlySignal, signal } from "@preact/signals-core";
import { AppError } from "../errors.ts";
import { runAction } from "../notices.ts";
import { call, getMainWorker } from "../worker/main_worker.ts";

const MNIST_ASSETS = Object.values(SITE.assets).filter(({ file }) => file.startsWith("mnist-"));

const missingByteCount = signal(0);
const isCaching = signal(false);

/** The size of the MNIST files that are not in the offline cache. */
export const uncachedMnistBytes: ReadonlySignal<number> = missingByteCount;
export const isCachingMnist: ReadonlySignal<boolean> = isCaching;

/** The Cache API is missing outside secure contexts, and can be denied. */
async function isAssetCached(fileName: string): Promise<boolean> {
  return Boolean(await globalThis.caches?.match(`assets/${fileName}`).catch(() => undefined));
}

export async function refreshMnistCacheStatus(): Promise<void> {
  let byteCount = 0;
  for (const { file, size } of MNIST_ASSETS) {
    if (!(await isAssetCached(file))) byteCount += size;
  }
  missingByteCount.value = byteCount;
}

async function cacheDownloads(): Promise<void> {
  await call("worker.cache_downloads", []);
  await refreshMnistCacheStatus();
}

/** Loads all of MNIST into the main worker, and then caches it in the background. */
export async function loadFullMnist(): Promise<void> {
  await (await getMainWorker()).loadAllMnist();
  cacheDownloads().catch(() => {}); // The footer goes on offering the download.
}

/** Downloads and caches all of MNIST at the user's request, and reports a failure. */
export async function cacheFullMnist(): Promise<void> {
  isCaching.value = true;
  await runAction(async () => {
    await (await getMainWorker()).loadAllMnist();
    await cacheDownloads();
    if (missingByteCount.value) throw new AppError({ code: "offline_full" });
  });
  isCaching.value = false;
}
