import type { Upload } from "../lib/files.ts";
import type { View } from "../lib/router.ts";
import { BACKUP_EXTENSION } from "../lib/storage/backup_format.ts";

export type DropTarget = "backup" | "project" | "photos" | "model" | "dataset";

/** Returns what dropped `uploads`, of which there is at least one, are opened as in `view`. */
export function getDropTarget(uploads: readonly Upload[], view: View): DropTarget {
  const hasExtension = ({ name }: Upload, extension: string) =>
    name.toLowerCase().endsWith(`.${extension}`);
  const [firstUpload] = uploads;
  if (hasExtension(firstUpload, BACKUP_EXTENSION)) return "backup";
  if (view === "code" || uploads.every((upload) => hasExtension(upload, "py"))) return "project";
  // A data set's directory can have a notebook in it, so in Data only a notebook alone counts.
  const isNotebook = (upload: Upload) => hasExtension(upload, "ipynb");
  if (view === "data" ? uploads.every(isNotebook) : uploads.some(isNotebook)) return "project";
  if (view === "photo") return "photos";
  if (view === "data" || uploads.length > 1) return "dataset";
  if (firstUpload.data.type.startsWith("image/")) return "photos";
  return hasExtension(firstUpload, "npz") ? "model" : "dataset";
}
