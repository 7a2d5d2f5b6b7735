// Opens files that are dropped or pasted anywhere on the page.

import { importUploads } from "../features/datasets/state/file_import.ts";
import { openProjectUploads } from "../features/notebook/state/project_import.ts";
import { openPhotos } from "../features/recognition/state/photo.ts";
import { importBackup } from "../features/training/state/backup.ts";
import { openModelFile } from "../features/training/state/model_files.ts";
import { AppError } from "../lib/errors.ts";
import { collectDroppedFiles, type Upload } from "../lib/files.ts";
import { runAction } from "../lib/notices.ts";
import { currentView, navigate } from "../lib/router.ts";
import { getDropTarget } from "./drop_target.ts";

/** An .npz file holds either a model or a data set, and only its contents tell which. */
async function openModelOrDataset(upload: Upload): Promise<void> {
  try {
    await openModelFile(upload.data);
  } catch (error) {
    if (!(error instanceof AppError && error.info.code === "not_a_model")) throw error;
    await importUploads([upload]);
  }
}

async function openUploads(uploads: Upload[]): Promise<unknown> {
  const files = uploads.map(({ data }) => data);
  // The importer reports an empty directory.
  switch (uploads.length ? getDropTarget(uploads, currentView.value) : "dataset") {
    case "backup":
      return importBackup(files[0]);
    case "project":
      navigate("code");
      return openProjectUploads(uploads);
    case "photos":
      return openPhotos(files);
    case "model":
      return openModelOrDataset(uploads[0]);
    case "dataset":
      return importUploads(uploads);
  }
}

function handleDragOver(event: DragEvent): void {
  if (event.dataTransfer?.types.includes("Files")) event.preventDefault();
}

function handleDrop(event: DragEvent): void {
  const { dataTransfer } = event;
  if (!dataTransfer?.types.includes("Files")) return;
  event.preventDefault();
  runAction(async () => openUploads(await collectDroppedFiles(dataTransfer)));
}

function handlePaste({ clipboardData, target }: ClipboardEvent): void {
  if (target instanceof HTMLElement && target.isContentEditable) return;
  const image = [...(clipboardData?.files ?? [])].find(({ type }) => type.startsWith("image/"));
  if (image) openPhotos([image]);
}

export function listenForFiles(): void {
  addEventListener("dragover", handleDragOver);
  addEventListener("drop", handleDrop);
  addEventListener("paste", handlePaste);
}
