// Downloads packages, verifies their hashes and caches them. Only the page does this.
// `crypto.subtle` is missing over plain HTTP, as in a classroom, so a library computes the hashes.
import { sha256 } from "@noble/hashes/sha2.js";
import { bytesToHex } from "@noble/hashes/utils.js";
import { AppError } from "../../../lib/errors.ts";
import { STALL_TIMEOUT_MS } from "../../../lib/worker/downloads.ts";
import type { DownloadProgress } from "../../../lib/worker/protocol.ts";
import type { PackageEntry } from "./package_catalog.ts";

const REQUEST_OPTIONS = { credentials: "omit", referrerPolicy: "no-referrer" } as const;
/** The service worker deletes every other cache whose name ends with its scope. */
const CACHE_NAME = `digitlab-${new URL("packages", location.href)}`;

/** Verified downloads that the browser refused to cache, by hash. */
const uncachedArchives = new Map<string, Blob>();

function getCacheKey(entry: PackageEntry): string {
  return new URL(`packages/${entry.sha256}`, location.href).href;
}

function createDownloadError({ name, url }: PackageEntry): AppError {
  return new AppError({ code: "package_download", values: { name, host: url.host } });
}

/** Returns a package that was downloaded and verified earlier. It makes no request. */
export async function readCachedPackage(entry: PackageEntry): Promise<Blob | undefined> {
  try {
    const response = await caches.match(getCacheKey(entry), { cacheName: CACHE_NAME });
    if (response) return await response.blob();
  } catch {
    // The Cache API is missing outside secure contexts, and can be denied.
  }
  return uncachedArchives.get(entry.sha256);
}

async function cachePackage(entry: PackageEntry, archive: Blob): Promise<void> {
  try {
    const cache = await caches.open(CACHE_NAME);
    await cache.put(getCacheKey(entry), new Response(archive));
  } catch {
    uncachedArchives.set(entry.sha256, archive);
  }
}

/** Returns the total size of `entries` if the site bundles them all. It makes no request. */
export function getBundledSize(entries: readonly PackageEntry[]): number | undefined {
  const total = entries.reduce((sum, { size }) => sum + (size ?? Number.NaN), 0);
  return Number.isNaN(total) ? undefined : total;
}

/** Asks the server for the total size of `entries`. It is 0 if the server does not state it. */
export async function fetchTotalSize(entries: readonly PackageEntry[]): Promise<number> {
  const sizes = entries.map(async (entry) => {
    if (entry.size !== undefined) return entry.size;
    const signal = AbortSignal.timeout(STALL_TIMEOUT_MS);
    const options = { ...REQUEST_OPTIONS, method: "HEAD", signal };
    const response = await fetch(entry.url, options).catch(() => undefined);
    if (!response?.ok) throw createDownloadError(entry);
    return Number(response.headers.get("Content-Length") ?? Number.NaN);
  });
  return (await Promise.all(sizes)).reduce((sum, size) => sum + size, 0) || 0;
}

async function downloadPackage(
  entry: PackageEntry,
  signal: AbortSignal,
  onProgress: (progress: DownloadProgress) => void,
): Promise<void> {
  const stall = new AbortController();
  let stallTimer = setTimeout(() => stall.abort(), STALL_TIMEOUT_MS);
  const hash = sha256.create();
  const chunks: Uint8Array<ArrayBuffer>[] = [];
  try {
    const { ok, status, headers, body } = await fetch(entry.url, {
      ...REQUEST_OPTIONS,
      cache: "no-store", // a retry must not read a damaged copy from the HTTP cache
      signal: AbortSignal.any([signal, stall.signal]),
    });
    if (!ok || !body) throw new Error(`The server responded with status ${status}.`);
    const total = entry.size ?? Number(headers.get("Content-Length"));
    const reader = body.getReader();
    let loaded = 0;
    for (let result = await reader.read(); !result.done; result = await reader.read()) {
      clearTimeout(stallTimer);
      stallTimer = setTimeout(() => stall.abort(), STALL_TIMEOUT_MS);
      hash.update(result.value);
      chunks.push(result.value);
      loaded += result.value.length;
      onProgress({ loaded, total: Math.max(total, loaded) });
    }
  } catch {
    throw createDownloadError(entry);
  } finally {
    clearTimeout(stallTimer);
  }
  if (bytesToHex(hash.digest()) !== entry.sha256) {
    throw new AppError({ code: "package_damaged", values: { name: entry.name } });
  }
  await cachePackage(entry, new Blob(chunks));
}

/**
 * Downloads `entries` in parallel, for `readCachedPackage`, and reports their combined progress.
 *
 * @throws {AppError} The first failure, once every download has ended.
 */
export async function downloadPackages(
  entries: readonly PackageEntry[],
  signal: AbortSignal,
  onProgress: (progress: DownloadProgress) => void,
): Promise<void> {
  const progressByIndex = entries.map(({ size = 0 }) => ({ loaded: 0, total: size }));
  const downloads = entries.map((entry, index) =>
    downloadPackage(entry, signal, (progress) => {
      progressByIndex[index] = progress;
      onProgress({
        loaded: progressByIndex.reduce((sum, { loaded }) => sum + loaded, 0),
        total: progressByIndex.reduce((sum, { total }) => sum + total, 0),
      });
    }),
  );
  await Promise.allSettled(downloads);
  await Promise.all(downloads);
}
