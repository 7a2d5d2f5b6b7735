import { computed, signal } from "@preact/signals-core";
import { notices } from "../../lib/notices.ts";
import { createPreference } from "../../lib/preferences.ts";
import { hasUserWork } from "../../lib/storage/index.ts";
import { evictionRisk } from "../../lib/storage/persistence.ts";
import { STORAGE_NOTICE_TOPIC } from "../../lib/storage/store.ts";

const savedDismissal = createPreference("sessionStorage", "eviction-dismissed");
const isDismissed = signal(Boolean(savedDismissal.get()));

/** The risk that the banner reports. Eviction under disk pressure is only noted in the footer. */
export const evictionBannerRisk = computed(() => {
  const risk = evictionRisk.value;
  if (risk === "best_effort" || isDismissed.value || !hasUserWork.value) return undefined;
  return notices.value.has(STORAGE_NOTICE_TOPIC) ? undefined : risk;
});

export function dismissEvictionBanner(): void {
  isDismissed.value = true;
  savedDismissal.set("1");
}
