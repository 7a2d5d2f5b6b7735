// Opening model files, and downloading networks as files.
import { computed } from "@preact/signals-core";
import { checkFileSize, downloadFile, toFileName } from "../../../lib/files.ts";
import { listRecords, loadEntry, loadEntryWithFile } from "../../../lib/storage/index.ts";
import { call } from "../../../lib/worker/main_worker.ts";
import { addModel, exportedNetwork, loadExportableNetwork, selectNetwork } from "./networks.ts";
import { runName } from "./run.ts";

export type NetworkFormat = "model" | "onnx" | "pytorch";

const MAX_MODEL_MEGABYTES = 100;

function removeModelExtension(name: string): string {
  return name.replace(/\.npz$/, "");
}

/** Returns the id of the saved model that has this `name` and `content`, if there is one. */
async function findIdenticalModel(name: string, content: Uint8Array): Promise<string | undefined> {
  const record = listRecords("model").find((model) => model.name === name);
  if (!record) return undefined;
  const { file } = await loadEntry("model", record.id);
  const isIdentical =
    file?.length === content.length && file.every((byte, index) => byte === content[index]);
  return isIdentical ? record.id : undefined;
}

/** Saves and selects the model in `file`. Opening the same file again only selects it. */
export async function openModelFile(file: File): Promise<void> {
  checkFileSize(file, MAX_MODEL_MEGABYTES);
  const content = new Uint8Array(await file.arrayBuffer());
  const existingId = await findIdenticalModel(file.name, content);
  if (existingId) await selectNetwork(existingId);
  else await addModel(file.name, content);
}

/** The name of `exportedNetwork`, for the Export menu and for its files. */
export const exportedNetworkName = computed(() => {
  const { kind, name } = exportedNetwork.value;
  return kind === "run" ? runName.value : removeModelExtension(name);
});

/** Downloads `exportedNetwork`. The PyTorch script reads the weights from the model file. */
export async function downloadNetwork(format: NetworkFormat): Promise<void> {
  const { id } = exportedNetwork.value;
  const name = exportedNetworkName.value;
  await loadExportableNetwork(id);
  if (format === "model") {
    downloadFile(name, "npz", await call("training.models.export_model", [id]));
  } else if (format === "onnx") {
    downloadFile(name, "onnx", await call("training.models.export_onnx", [id]));
  } else {
    const modelFileName = toFileName(name, "npz");
    const script = await call("training.models.export_pytorch_script", [id, modelFileName]);
    downloadFile(`${name} torch`, "py", script);
  }
}

/** Downloads a stored file unchanged. A run's checkpoint is also a model file. */
export async function downloadSavedModel(kind: "model" | "run", id: string): Promise<void> {
  const { record, file } = await loadEntryWithFile(kind, id);
  downloadFile(removeModelExtension(record.name), "npz", new Uint8Array(file));
}
