import type { StoredSettings } from "../../../lib/storage/schemas/common.ts";
import type { TrainingSettings } from "../../../lib/worker/api.generated.ts";

/** The settings that older records lack, each with the value that describes how they trained. */
const ADDED_SETTING_DEFAULTS = { stop_at_best: false };

/** Returns the settings of a stored run or comparison, with defaults for those that it lacks. */
export function deserializeSettings(stored: StoredSettings): TrainingSettings {
  return { ...ADDED_SETTING_DEFAULTS, ...stored };
}

/** Returns a string that is equal for equal settings, whatever the order of their keys. */
export function getSettingsKey(settings: object = {}): string {
  return JSON.stringify(settings, Object.keys(settings).sort());
}
