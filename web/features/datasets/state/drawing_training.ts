// The two ways to learn from the user's drawings: training a new network, and fine-tuning.
import { batch, type ReadonlySignal, signal } from "@preact/signals-core";
import type { ErrorInfo } from "../../../lib/errors.ts";
import { runAction } from "../../../lib/notices.ts";
import { navigate } from "../../../lib/router.ts";
import { findRecord, listRecords } from "../../../lib/storage/index.ts";
import type { FineTuningScore } from "../../../lib/worker/api.generated.ts";
import { callWithExamples } from "../../../lib/worker/main_worker.ts";
import {
  addModel,
  loadExportableNetwork,
  predictingNetwork,
} from "../../training/state/networks.ts";
import { startRun } from "../../training/state/run.ts";
import { selectPreset } from "../../training/state/settings.ts";
import { t } from "../messages/index.ts";
import { createDataset, saveDatasetInBackground, savedDatasets } from "./datasets.ts";
import { drawingsHash, labeledDrawings } from "./drawings.ts";
import { resetImportState } from "./file_import.ts";
import { countDependentRuns, deleteDataset, selectDataset } from "./selection.ts";

/** Starts the id of a data set that is a snapshot of the drawings. It is stored. */
const SNAPSHOT_ID_PREFIX = "drawings ";

const progress = signal<number | undefined>(undefined);
const scores = signal<readonly FineTuningScore[] | undefined>(undefined);
const error = signal<ErrorInfo | undefined>(undefined);

/** From 0 to 1 during fine-tuning, and otherwise `undefined`. */
export const fineTuningProgress: ReadonlySignal<number | undefined> = progress;
export const fineTuningScores: ReadonlySignal<readonly FineTuningScore[] | undefined> = scores;
export const drawingTrainingError: ReadonlySignal<ErrorInfo | undefined> = error;

/** Selects a snapshot of the drawings, as a run's data must not change. Returns its id. */
async function selectDrawingsSnapshot(): Promise<string> {
  const id = SNAPSHOT_ID_PREFIX + drawingsHash.peek();
  if (!findRecord("data", id)) {
    const drawings = labeledDrawings.peek();
    const preview = await callWithExamples("datasets.drawings.import_drawings", [drawings]);
    resetImportState(); // the worker holds only one pending import, which the drawings replaced
    const name = t("drawings.dataset_name", { count: drawings.length });
    await createDataset({ id, name }, { files: [], labelColumn: "", prepare: "keep" }, preview);
  }
  await selectDataset(id);
  saveDatasetInBackground(id);
  return id;
}

async function deleteUnusedSnapshots(currentId: string): Promise<void> {
  for (const { id } of savedDatasets.peek()) {
    const isOldSnapshot = id.startsWith(SNAPSHOT_ID_PREFIX) && id !== currentId;
    if (isOldSnapshot && countDependentRuns(id) === 0) await deleteDataset(id);
  }
}

/** Starts the Quick preset on the drawings, in the Train view. */
export function trainOnDrawings(): Promise<void> {
  return runAction(async () => {
    await deleteUnusedSnapshots(await selectDrawingsSnapshot());
    await selectPreset("quick");
    navigate("train", "");
    startRun();
  }, error);
}

/** Fine-tunes a copy of the predicting network, then saves and selects the copy. */
export async function fineTuneOnDrawings(): Promise<void> {
  batch(() => {
    progress.value = 0;
    scores.value = undefined;
  });
  await runAction(async () => {
    const networkId = predictingNetwork.peek().id;
    await loadExportableNetwork(networkId);
    const result = await callWithExamples(
      "datasets.fine_tuning.fine_tune_network",
      [networkId, labeledDrawings.peek()],
      {
        onItem: (fraction) => {
          progress.value = fraction;
        },
      },
    );
    const name = t("fine_tuning.model_name", { number: listRecords("model").length + 1 });
    await addModel(name, result.file);
    scores.value = result.scores;
  }, error);
  progress.value = undefined;
}
