import { computed } from "@preact/signals-core";
import { hasPendingImport } from "../../features/datasets/state/file_import.ts";
import { hasPendingAction } from "../../lib/notices.ts";
import { hasUnwrittenWork } from "../../lib/storage/index.ts";
import { workerStatus } from "../../lib/worker/main_worker.ts";

/** Whether a reload would lose nothing. */
export const canReload = computed(() => {
  if (hasUnwrittenWork.value) return false;
  if (workerStatus.value === "error") return true; // Pending actions can no longer finish.
  return !hasPendingAction.value && !hasPendingImport.value;
});
