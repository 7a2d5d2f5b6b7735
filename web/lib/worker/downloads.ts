// Downloads of the site's large assets, with progress in bytes. It runs in workers and in the page.
import type { DownloadProgress, ReplyError } from "./protocol.ts";

const PROGRESS_INTERVAL_MS = 150;
/** A download fails if no byte arrives for this long. */
export const STALL_TIMEOUT_MS = 30_000;
/** An asset's file name contains this many leading bytes of its SHA-256 hash, in hexadecimal. */
const FILE_NAME_HASH_BYTES = 5;
/** web/worker/interpreter.ts replaces the global `fetch` while Pyodide starts. */
const nativeFetch = fetch;

/** Assets that are downloaded but not yet cached for offline use, by name. */
const uncachedAssets = new Map<string, Blob>();
let cacheWrites = Promise.resolve();

/** An expected error in a worker. Only its `info`, which is plain data, reaches the page. */
export class WorkerError extends Error {
  readonly info: ReplyError;

  constructor(code: string, values: ReplyError["values"] = {}, message?: string) {
    super(message ?? code);
    this.info = { code, values, message };
  }
}

export function createDamagedAssetError(name: string): WorkerError {
  return new WorkerError("file_damaged", { file: SITE.assets[name].file });
}

function getAssetUrl(name: string): URL {
  return new URL(SITE.assets[name].file, import.meta.url);
}

async function hasExpectedHash(name: string, content: Blob): Promise<boolean> {
  const digest = await crypto.subtle.digest("SHA-256", await content.arrayBuffer());
  const hashBytes = [...new Uint8Array(digest, 0, FILE_NAME_HASH_BYTES)];
  const hash = hashBytes.map((byte) => byte.toString(16).padStart(2, "0")).join("");
  return SITE.assets[name].file.includes(hash);
}

async function writeUncachedAssets(): Promise<void> {
  const cache = await caches.open(`digitlab-${new URL("..", import.meta.url)}`);
  for (const [name, content] of uncachedAssets) {
    if (await hasExpectedHash(name, content)) {
      await cache.put(getAssetUrl(name), new Response(content));
    }
    uncachedAssets.delete(name);
  }
}

/**
 * Stores the downloaded assets in the service worker's cache. It never rejects: the page's offline
 * status is read from the cache, so it shows what is missing.
 */
export function cacheDownloads(): Promise<void> {
  cacheWrites = cacheWrites.then(writeUncachedAssets).catch(() => {});
  return cacheWrites;
}

/** Returns false if the asset is cached, or if there is no cache, as over plain HTTP. */
async function needsCaching(name: string): Promise<boolean> {
  try {
    return !(await caches.match(getAssetUrl(name)));
  } catch {
    return false;
  }
}

/** Downloads a group of assets, and reports their combined progress. */
export class AssetDownloader {
  /** The first failure. Browsers replace a stream's error with their own, so it is also here. */
  error: WorkerError | undefined;
  readonly #onProgress: ((progress: DownloadProgress) => void) | undefined;
  readonly #signal: AbortSignal | undefined;
  readonly #totalBytes: number;
  #loadedBytes = 0;
  #lastReportTime = Number.NEGATIVE_INFINITY;

  constructor(
    names: readonly string[],
    onProgress?: (progress: DownloadProgress) => void,
    signal?: AbortSignal,
  ) {
    this.#onProgress = onProgress;
    this.#signal = signal;
    this.#totalBytes = names.reduce((sum, name) => sum + SITE.assets[name].size, 0);
  }

  /** Returns an asset's bytes as served. The stream fails on a stall or an unexpected size. */
  openStream(name: string): ReadableStream<Uint8Array<ArrayBuffer>> {
    return new ReadableStream({
      start: async (output) => {
        try {
          await this.#downloadChunks(name, (chunk) => output.enqueue(chunk));
          output.close();
        } catch (cause) {
          const error =
            cause instanceof WorkerError
              ? cause
              : new WorkerError("file_missing", { file: SITE.assets[name].file });
          this.error ??= error;
          output.error(error);
        }
      },
    });
  }

  /** Returns an asset's content. A file named `.bin` is served gzipped, and is decompressed. */
  async readBytes(name: string): Promise<Uint8Array<ArrayBuffer>> {
    const stream = this.openStream(name);
    const isGzipped = SITE.assets[name].file.endsWith(".bin");
    const content = isGzipped ? stream.pipeThrough(new DecompressionStream("gzip")) : stream;
    try {
      return new Uint8Array(await new Response(content).arrayBuffer());
    } catch {
      throw this.error ?? createDamagedAssetError(name);
    }
  }

  async #downloadChunks(
    name: string,
    onChunk: (chunk: Uint8Array<ArrayBuffer>) => void,
  ): Promise<void> {
    const controller = new AbortController();
    const abortRequest = () => controller.abort();
    this.#signal?.addEventListener("abort", abortRequest);
    let stallTimer = setTimeout(abortRequest, STALL_TIMEOUT_MS);
    try {
      const request = nativeFetch(getAssetUrl(name), { signal: controller.signal });
      const shouldCache = needsCaching(name);
      const { ok, status, body } = await request;
      if (!ok || !body) throw new Error(`The server responded with status ${status}.`);
      const reader = body.getReader();
      const chunks: Uint8Array<ArrayBuffer>[] = [];
      let receivedBytes = 0;
      for (let result = await reader.read(); !result.done; result = await reader.read()) {
        clearTimeout(stallTimer);
        stallTimer = setTimeout(abortRequest, STALL_TIMEOUT_MS);
        receivedBytes += result.value.length;
        this.#addProgress(result.value.length);
        chunks.push(result.value.slice()); // the consumer may detach the chunk's buffer
        onChunk(result.value);
      }
      if (receivedBytes !== SITE.assets[name].size) throw createDamagedAssetError(name);
      if (await shouldCache) uncachedAssets.set(name, new Blob(chunks));
    } finally {
      clearTimeout(stallTimer);
    }
  }

  #addProgress(byteCount: number): void {
    this.#loadedBytes += byteCount;
    const isDue = performance.now() - this.#lastReportTime > PROGRESS_INTERVAL_MS;
    if (!isDue && this.#loadedBytes !== this.#totalBytes) return;
    this.#lastReportTime = performance.now();
    this.#onProgress?.({ loaded: this.#loadedBytes, total: this.#totalBytes });
  }
}
