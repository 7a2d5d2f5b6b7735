// Selects the data set to train on, and deletes data sets.
import { computed } from "@preact/signals-core";
import { AppError } from "../../../lib/errors.ts";
import { createQuery } from "../../../lib/query.ts";
import { deleteRecord, listRecords } from "../../../lib/storage/index.ts";
import { callWithExamples } from "../../../lib/worker/main_worker.ts";
import { switchDataset } from "../../training/state/settings.ts";
import { selectedDatasetId } from "../../training/state/workspace.ts";
import { findDataset, loadDataset, MNIST_ID, savedDatasets } from "./datasets.ts";

/** The saved data sets, and the selected one even if another tab has deleted it. */
export const listedDatasets = computed(() => {
  const selected = findDataset(selectedDatasetId.value);
  const isListed = savedDatasets.value.some(({ id }) => id === selected?.id);
  return selected && !isListed ? [selected, ...savedDatasets.value] : savedDatasets.value;
});

/** The preview of the selected data set. Its `request` is the id that `data` belongs to. */
export const previewQuery = createQuery({
  getRequest: () => selectedDatasetId.value,
  fetchData: async (id) => {
    await loadDataset(id, selectedDatasetId.peek());
    return callWithExamples("datasets.store.preview_dataset", [id]);
  },
});

export async function selectDataset(id: string): Promise<void> {
  await loadDataset(id, selectedDatasetId.peek());
  await switchDataset(id);
}

/** Returns how many saved runs need the data set `id` in order to be reopened. */
export function countDependentRuns(id: string): number {
  return listRecords("run").filter((record) => record.data.data === id).length;
}

/** @throws {AppError} If a saved run depends on the data set. */
export async function deleteDataset(id: string): Promise<void> {
  if (countDependentRuns(id) > 0) throw new AppError({ code: "data_in_use" });
  if (selectedDatasetId.peek() === id) await selectDataset(MNIST_ID);
  await deleteRecord(id);
}
