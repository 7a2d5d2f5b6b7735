// The start-up sequence of a tab.

import { restoreDrawing } from "../../features/recognition/state/canvas.ts";
import { loadWorkspace, restoreTraining } from "../../features/training/state/restore.ts";
import { registerServiceWorker } from "../../lib/offline/registration.ts";
import { getMainWorker, loadExamples, markWorkerReady } from "../../lib/worker/main_worker.ts";

/** Restores the tab's saved state, and then downloads what the first screen does not need. */
export async function restoreTab(): Promise<void> {
  await Promise.all([loadWorkspace(), restoreDrawing(), getMainWorker()]);
  await restoreTraining();
  markWorkerReady();

  await loadExamples().catch(() => {}); // The next call that needs them retries, and reports.
  await registerServiceWorker();
}
