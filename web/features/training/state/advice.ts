// The open run's failure or advice, for as long as it applies to the settings.
import { computed, signal } from "@preact/signals-core";
import { runId, runReport, runState } from "./run.ts";
import { getSettingsKey } from "./stored_settings.ts";
import { settings } from "./workspace.ts";

const dismissedKey = signal("");

const adviceKey = computed(() => {
  const report = runReport.value;
  return `${runId.value} ${(report?.failure ?? report?.advice)?.code}`;
});

/** False once the user has dismissed the message, or has changed the settings that it is about. */
export const isAdviceRelevant = computed(() => {
  if (runState.value === "loading" || adviceKey.value === dismissedKey.value) return false;
  return getSettingsKey(settings.value) === getSettingsKey(runReport.value?.settings);
});

export function dismissAdvice(): void {
  dismissedKey.value = adviceKey.peek();
}
