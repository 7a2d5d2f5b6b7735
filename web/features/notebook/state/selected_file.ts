// How the selected file is shown, and its contents, which are read from storage when it is selected.
import { computed } from "@preact/signals-core";
import { createQuery } from "../../../lib/query.ts";
import { isNotebookPath } from "./file_names.ts";
import { findFileRecord, loadStoredText, readProjectFile } from "./project_files.ts";
import { MAX_TEXT_BYTES } from "./project_limits.ts";
import { selectedPath, selectedProjectId } from "./projects.ts";

const TEXT_PATH_PATTERN = /\.(py|txt|md|rst|csv|tsv|json|ya?ml|toml|cfg|ini|log)$/i;
const MAX_NOTEBOOK_BYTES = 50e6;
const IMAGE_PATH_PATTERN = /\.(png|jpe?g|gif|webp|bmp)$/i;
const MAX_IMAGE_BYTES = 10e6;

/** Whether the selected file has a type and a stored size that can be edited. */
export const isSelectedFileEditable = computed(() => {
  const path = selectedPath.value ?? "";
  const size = findFileRecord(selectedProjectId.value, path)?.data.size ?? 0;
  if (isNotebookPath(path)) return size <= MAX_NOTEBOOK_BYTES;
  return TEXT_PATH_PATTERN.test(path) && size <= MAX_TEXT_BYTES;
});

/** While it is observed, it loads the selected file's stored text. */
export const storedTextQuery = createQuery({
  getRequest: () => {
    const record = findFileRecord(selectedProjectId.value, selectedPath.value ?? "");
    if (!record || !isSelectedFileEditable.value) return undefined;
    return { ...record.data, revision: record.revision };
  },
  fetchData: ({ project, path }) => loadStoredText(project, path),
});

let imageUrl = "";

/** An object URL of the selected file, if it is a raster image. */
export const imageUrlQuery = createQuery({
  getRequest: () => {
    const record = findFileRecord(selectedProjectId.value, selectedPath.value ?? "");
    if (!record || !IMAGE_PATH_PATTERN.test(record.data.path)) return undefined;
    return record.data.size <= MAX_IMAGE_BYTES
      ? { ...record.data, revision: record.revision }
      : undefined;
  },
  fetchData: async ({ project, path }) => {
    const bytes = (await readProjectFile(project, path)) as Uint8Array<ArrayBuffer>; // not shared
    URL.revokeObjectURL(imageUrl);
    // An <img> detects the format itself. The type stops a tab that opens the URL from running HTML.
    imageUrl = URL.createObjectURL(new Blob([bytes], { type: "image/png" }));
    return imageUrl;
  },
});
