// The files of projects. What was opened, or written by a program, is a `file` record, whose bytes
// are read on demand. What the user types is in `code` records, which take precedence: the stored
// bytes are then the program's starter.
import { batch, computed, signal } from "@preact/signals-core";
import { AppError } from "../../../lib/errors.ts";
import { type MapSignal, setMapEntry } from "../../../lib/signal_map.ts";
import {
  createRecord,
  deleteRecord,
  findRecord,
  getUniquePath,
  listRecords,
  loadEntryWithFile,
  type StoredRecord,
  saveRecord,
} from "../../../lib/storage/index.ts";
import { DEFAULT_PROJECT_ID, getProgramName, parseProgramName } from "./file_names.ts";
import {
  deleteProgramRecords,
  renameProgramRecords,
  savedProgramNames,
} from "./program_records.ts";
import { editSource, findCurrentVersion, isProgramSaved, replaceSource } from "./programs.ts";
import {
  checkProjectFiles,
  isIgnoredPath,
  MAX_TEXT_BYTES,
  normalizePath,
} from "./project_limits.ts";

/** Records per batch of writes or deletions. The page renders between batches. */
const BATCH_SIZE = 200;

export interface ProjectFile {
  path: string;
  /** In bytes. */
  size: number;
  /** Changes whenever the contents do. */
  version: string;
}

export interface FileContents {
  path: string;
  bytes: Uint8Array;
}

export interface FileChanges {
  written: readonly FileContents[];
  deleted: readonly string[];
}

/** Newest first. A file has several records only if two tabs created it at the same time. */
const recordsByName = computed(() =>
  Map.groupBy(listRecords("file"), ({ data }) => getProgramName(data.project, data.path)),
);
/** The decoded bytes of the `file` records that have been opened, by record id. */
const loadedTexts: MapSignal<string, { revision: number; text: string }> = signal(new Map());

function listFileRecords(projectId: string, path: string): StoredRecord<"file">[] {
  return recordsByName.value.get(getProgramName(projectId, path)) ?? [];
}

export function findFileRecord(projectId: string, path: string): StoredRecord<"file"> | undefined {
  return listFileRecords(projectId, path).at(0);
}

export function hasProject(projectId: string): boolean {
  return projectId === DEFAULT_PROJECT_ID || Boolean(findRecord("project", projectId));
}

/** Returns the file's description, or `undefined` if the project has no such file. */
export function findProjectFile(projectId: string, path: string): ProjectFile | undefined {
  const edited = findCurrentVersion(getProgramName(projectId, path));
  if (edited) {
    return {
      path,
      version: `${edited.recordId} ${edited.revision}`,
      // A getter, so that a keystroke does not encode every edited file.
      get size() {
        return new TextEncoder().encode(edited.source).length;
      },
    };
  }
  const record = findFileRecord(projectId, path);
  return record && { path, version: `${record.id} ${record.revision}`, size: record.data.size };
}

export function listProjectPaths(projectId: string): string[] {
  const storedPaths = listRecords("file").flatMap(({ data }) =>
    data.project === projectId ? data.path : [],
  );
  const editedPaths = savedProgramNames.value.flatMap((name) => {
    const file = parseProgramName(name);
    return file?.projectId === projectId ? file.path : [];
  });
  return [...new Set([...storedPaths, ...editedPaths])].sort();
}

export function listProjectFiles(projectId: string): readonly ProjectFile[] {
  return listProjectPaths(projectId).flatMap((path) => findProjectFile(projectId, path) ?? []);
}

async function readStoredBytes(projectId: string, path: string): Promise<Uint8Array> {
  const record = findFileRecord(projectId, path);
  if (!record) throw new AppError({ code: "record_gone" });
  return (await loadEntryWithFile("file", record.id)).file;
}

/** Returns the current text of an edited file as UTF-8, and the stored bytes of any other. */
export async function readProjectFile(projectId: string, path: string): Promise<Uint8Array> {
  const edited = findCurrentVersion(getProgramName(projectId, path));
  return edited ? new TextEncoder().encode(edited.source) : readStoredBytes(projectId, path);
}

/** Returns `bytes` as text with the editor's line endings, or `undefined` if they are not UTF-8. */
function decodeText(bytes: Uint8Array): string | undefined {
  try {
    return new TextDecoder("utf-8", { fatal: true }).decode(bytes).replace(/\r\n?/g, "\n");
  } catch {
    return undefined;
  }
}

/**
 * Makes the stored bytes of a file available to `getStoredText`.
 * @throws {AppError} If they are unreadable or not UTF-8.
 */
export async function loadStoredText(projectId: string, path: string): Promise<void> {
  const record = findFileRecord(projectId, path);
  if (!record || getStoredText(projectId, path) !== undefined) return;
  const text = decodeText(await readStoredBytes(projectId, path));
  if (text === undefined) throw new AppError({ code: "project_not_text", values: { path } });
  setMapEntry(loadedTexts, record.id, { revision: record.revision, text });
}

/** Returns the text of a file without the user's edits, after `loadStoredText`. */
export function getStoredText(projectId: string, path: string): string | undefined {
  const record = findFileRecord(projectId, path);
  const loaded = record && loadedTexts.value.get(record.id);
  return loaded?.revision === record?.revision ? loaded?.text : undefined;
}

/** Returns the current text of a file that has been edited or loaded. */
export function getProjectText(projectId: string, path: string): string | undefined {
  const edited = findCurrentVersion(getProgramName(projectId, path));
  return edited?.source ?? getStoredText(projectId, path);
}

/** Saves `text` as this tab's version of a file. A deleted file is not created again. */
export function saveProjectText(projectId: string, path: string, text: string): void {
  if (!findProjectFile(projectId, path)) return;
  const name = getProgramName(projectId, path);
  editSource({ name, starter: getStoredText(projectId, path) }, text);
}

async function runInBatches<Item>(
  items: readonly Item[],
  processItem: (item: Item) => Promise<unknown>,
): Promise<void> {
  for (let start = 0; start < items.length; start += BATCH_SIZE) {
    await Promise.all(batch(() => items.slice(start, start + BATCH_SIZE).map(processItem)));
  }
}

/** Saves `files` as `file` records. The caller has checked their paths and the limits. */
export function storeFiles(projectId: string, files: readonly FileContents[]): Promise<void> {
  // The ids are looked up first, because each write invalidates `recordsByName`.
  const writes = files.map((file) => ({ ...file, id: findFileRecord(projectId, file.path)?.id }));
  return runInBatches(writes, ({ path, bytes, id }) => {
    const data = { project: projectId, path, size: bytes.length };
    // IndexedDB stores the whole buffer of a view.
    const ownBytes = bytes.length === bytes.buffer.byteLength ? bytes : bytes.slice();
    return saveRecord(createRecord("file", data, { id, name: path }), ownBytes);
  });
}

function deleteFileRecords(projectId: string, paths: readonly string[]): Promise<void> {
  const records = paths.flatMap((path) => listFileRecords(projectId, path));
  return runInBatches(records, ({ id }) => deleteRecord(id));
}

/** Deletes files with all their versions. */
export async function deleteProjectFiles(projectId: string, paths: string[]): Promise<void> {
  const editedNames = paths.map((path) => getProgramName(projectId, path)).filter(isProgramSaved);
  await Promise.all(
    batch(() => [...editedNames.map(deleteProgramRecords), deleteFileRecords(projectId, paths)]),
  );
}

/**
 * Moves a file with all its versions. The record ids stay, which is how other tabs follow it.
 * @throws {AppError} If `newPath` is in use.
 */
export function moveProjectFile(projectId: string, path: string, newPath: string): void {
  const otherFiles = listProjectFiles(projectId).filter((file) => file.path !== path);
  if (otherFiles.some((file) => file.path === newPath)) {
    throw new AppError({ code: "project_path_used", values: { path: newPath } });
  }
  checkProjectFiles([...otherFiles, { path: newPath, size: 0 }]);
  batch(() => {
    renameProgramRecords(getProgramName(projectId, path), getProgramName(projectId, newPath));
    for (const record of listFileRecords(projectId, path)) {
      const data = { ...record.data, path: newPath };
      saveRecord({ ...record, name: newPath, data, updated: Date.now() });
    }
  });
}

/** Applies a program's write to a file that the user has edited, and retains the user's text. */
async function overwriteEditedFile(projectId: string, file: FileContents): Promise<void> {
  const name = getProgramName(projectId, file.path);
  const text = file.bytes.length <= MAX_TEXT_BYTES ? decodeText(file.bytes) : undefined;
  const starter = getStoredText(projectId, file.path);
  if (text !== undefined) return replaceSource({ name, starter }, text);
  // The bytes cannot be a version of the text, so the text moves to another path.
  const newPath = getUniquePath(file.path, new Set(listProjectPaths(projectId)));
  renameProgramRecords(name, getProgramName(projectId, newPath));
  await storeFiles(projectId, [file]);
}

/**
 * Saves what a program wrote and deleted. It never discards text that the user typed: an
 * overwritten text becomes another version, and an edited file is not deleted.
 * @throws {AppError} If a path is invalid, or the project would exceed a limit. Nothing changes then.
 */
export async function applyFileChanges(projectId: string, changes: FileChanges): Promise<void> {
  if (!hasProject(projectId) || !(changes.written.length || changes.deleted.length)) return;
  const isEdited = (path: string) => isProgramSaved(getProgramName(projectId, path));
  const written = changes.written
    .filter(({ path }) => !isIgnoredPath(path))
    .map(({ path, bytes }) => ({ path: normalizePath(path), bytes }));
  const deletedPaths = changes.deleted.filter((path) => !isEdited(path));
  const replacedPaths = new Set([...deletedPaths, ...written.map(({ path }) => path)]);
  checkProjectFiles([
    ...listProjectFiles(projectId).filter(({ path }) => !replacedPaths.has(path)),
    ...written.map(({ path, bytes }) => ({ path, size: bytes.length })),
  ]);
  const editedFiles = written.filter(({ path }) => isEdited(path));
  const otherFiles = written.filter(({ path }) => !isEdited(path));
  await storeFiles(projectId, otherFiles);
  for (const file of editedFiles) await overwriteEditedFile(projectId, file);
  await deleteFileRecords(projectId, deletedPaths);
}
