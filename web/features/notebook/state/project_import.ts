// Opens files, directories and zip archives in Code, and downloads a project.
import { batch, computed, signal } from "@preact/signals-core";
import { AppError } from "../../../lib/errors.ts";
import { downloadNamedFile, toFileName, type Upload } from "../../../lib/files.ts";
import { createModuleLoader } from "../../../lib/lazy_import.ts";
import { getUniquePath, loadStorage } from "../../../lib/storage/index.ts";
import { isProgramPath } from "./file_names.ts";
import {
  type FileContents,
  listProjectFiles,
  readProjectFile,
  storeFiles,
} from "./project_files.ts";
import { checkProjectFiles, isIgnoredPath, normalizePath } from "./project_limits.ts";
import {
  createProject,
  findEntryPath,
  selectedProjectId,
  selectFile,
  selectProject,
} from "./projects.ts";
import type { SourceFile } from "./zip_archive.ts";

const ZIP_EXTENSION_PATTERN = /\.zip$/i;
/** Files that are read at the same time. */
const READ_BATCH_SIZE = 32;

const loadZipModule = createModuleLoader("zip_archive", () => import("./zip_archive.ts"));

const transferCount = signal(0);
/** Whether files are being opened or compressed. */
export const isTransferringProject = computed(() => transferCount.value > 0);

async function trackTransfer<Result>(transfer: Promise<Result>): Promise<Result> {
  transferCount.value += 1;
  try {
    return await transfer;
  } finally {
    transferCount.value -= 1;
  }
}

function toSourceFile({ name, data }: Upload): SourceFile {
  return {
    path: name,
    size: data.size,
    read: async () => new Uint8Array(await data.arrayBuffer()),
  };
}

/** @throws {AppError} If a path is invalid, or no file remains without the ignored ones. */
function normalizeFiles(files: readonly SourceFile[]): SourceFile[] {
  const normalizedFiles = files
    .map((file) => ({ ...file, path: normalizePath(file.path) }))
    .filter(({ path }) => !isIgnoredPath(path));
  if (!normalizedFiles.length) throw new AppError({ code: "project_no_files" });
  // An archive can have several entries for a path, of which the last one counts.
  return [...new Map(normalizedFiles.map((file) => [file.path, file])).values()];
}

/** Returns the name of the top-level directory that contains all `files`, if there is one. */
function findRootDirectory(files: readonly SourceFile[]): string | undefined {
  const [directory] = files[0].path.split("/");
  return files.every(({ path }) => path.startsWith(`${directory}/`)) ? directory : undefined;
}

async function readFiles(files: readonly SourceFile[]): Promise<FileContents[]> {
  const contents: FileContents[] = [];
  for (let start = 0; start < files.length; start += READ_BATCH_SIZE) {
    const reads = files
      .slice(start, start + READ_BATCH_SIZE)
      .map(async ({ path, read }) => ({ path, bytes: await read() }));
    contents.push(...(await Promise.all(reads)));
  }
  return contents;
}

async function openAsProject(name: string, files: readonly SourceFile[]): Promise<void> {
  checkProjectFiles(files);
  const contents = await readFiles(files);
  const projectId = createProject(name);
  await storeFiles(projectId, contents);
  selectProject(projectId);
}

/** Adds `files` to the selected project. One whose path is in use gets a suffix. */
async function addToProject(files: readonly SourceFile[]): Promise<void> {
  const projectId = selectedProjectId.value;
  const existingFiles = listProjectFiles(projectId);
  const usedPaths = new Set(existingFiles.map(({ path }) => path));
  const newFiles = files.map((file) => {
    const path = getUniquePath(file.path, usedPaths);
    usedPaths.add(path);
    return { ...file, path };
  });
  checkProjectFiles([...existingFiles, ...newFiles]);
  await storeFiles(projectId, await readFiles(newFiles));
  batch(() => {
    selectProject(projectId);
    selectFile(findEntryPath(newFiles.map(({ path }) => path)) ?? "");
  });
}

async function importUploads(uploads: readonly Upload[]): Promise<void> {
  await loadStorage();
  const isArchive = uploads.length === 1 && ZIP_EXTENSION_PATTERN.test(uploads[0].name);
  const files = normalizeFiles(
    isArchive
      ? await (await loadZipModule()).listZipFiles(uploads[0].data)
      : uploads.map(toSourceFile),
  );
  const root = findRootDirectory(files);
  if (root && (isArchive || files.some(({ path }) => isProgramPath(path)))) {
    const rootFiles = files.map((file) => ({ ...file, path: file.path.slice(root.length + 1) }));
    return openAsProject(root, rootFiles);
  }
  if (!isArchive) return addToProject(files);
  return openAsProject(uploads[0].data.name.replace(ZIP_EXTENSION_PATTERN, "") || "project", files);
}

/**
 * Opens a zip archive, or a directory that contains a program, as a new project. Other files and
 * directories are added to the selected project.
 * @throws {AppError} If a path is invalid, a limit is exceeded or a file is unreadable. Nothing is
 * saved then.
 */
export function openProjectUploads(uploads: readonly Upload[]): Promise<void> {
  return trackTransfer(importUploads(uploads));
}

/** Returns the current files of a project as a zip archive, all inside the directory `root`. */
export async function createProjectZip(projectId: string, root: string): Promise<Blob> {
  const files = listProjectFiles(projectId).map(({ path, size }) => ({
    path: `${root}/${path}`,
    size,
    read: () => readProjectFile(projectId, path),
  }));
  return (await loadZipModule()).createZip(files);
}

export async function downloadProject(projectId: string, name: string): Promise<void> {
  const fileName = toFileName(name, "zip");
  const root = fileName.replace(ZIP_EXTENSION_PATTERN, "");
  downloadNamedFile(fileName, await trackTransfer(createProjectZip(projectId, root)));
}
