// Whether the browser may evict this site's storage.
import { computed, signal } from "@preact/signals-core";
import { memoizeAsync } from "../async.ts";

export type EvictionRisk = "frame" | "safari" | "best_effort";

/** Undefined until the browser has responded. */
const isPersistent = signal<boolean | undefined>(undefined);

/** Outside secure contexts there is no `StorageManager`, and storage is not persistent. */
async function queryStorageManager(method: "persisted" | "persist"): Promise<void> {
  const isGranted = await navigator.storage?.[method]?.().catch(() => false);
  isPersistent.value ||= Boolean(isGranted);
}

export function checkPersistence(): Promise<void> {
  return queryStorageManager("persisted");
}

export const requestPersistence = memoizeAsync(() => queryStorageManager("persist"));

/**
 * The eviction policy that applies to this page, if any. Every iOS browser is WebKit, which
 * exempts Home Screen apps from its seven-day limit.
 */
export const evictionRisk = computed((): EvictionRisk | undefined => {
  const isCrossOriginFrame = window.parent !== window && !window.frameElement;
  if (isCrossOriginFrame) return "frame";
  if (isPersistent.value !== false) return undefined;
  const isHomeScreenApp = "standalone" in navigator && navigator.standalone;
  return navigator.vendor.startsWith("Apple") && !isHomeScreenApp ? "safari" : "best_effort";
});
