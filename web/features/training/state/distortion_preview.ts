// Sample images that show what data augmentation does.
import { signal } from "@preact/signals-core";
import { createQuery } from "../../../lib/query.ts";
import { callWithExamples } from "../../../lib/worker/main_worker.ts";
import { selectedDatasetId } from "./workspace.ts";

const previewSeed = signal(0);

export const distortionPreview = createQuery({
  getRequest: () => ({ datasetId: selectedDatasetId.value, seed: previewSeed.value }),
  fetchData: ({ datasetId, seed }) =>
    callWithExamples("training.controls.preview_distortions", [datasetId, seed]),
});

export function resampleDistortionPreview(): void {
  previewSeed.value += 1;
}
