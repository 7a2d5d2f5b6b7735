// The list of projects, and the project and file that the Code view shows.
import { batch, computed, effect, type ReadonlySignal, signal } from "@preact/signals-core";
import { createPreference } from "../../../lib/preferences.ts";
import {
  createRecord,
  deleteRecord,
  findRecord,
  getUniqueName,
  getUniquePath,
  listRecords,
  saveRecord,
} from "../../../lib/storage/index.ts";
import type { BuiltinPrograms } from "../../../lib/worker/api.generated.ts";
import {
  createUniqueFileName,
  DEFAULT_PROJECT_ID,
  getBaseName,
  getProgramName,
  isNotebookPath,
  isProgramPath,
  isScriptPath,
  parseProgramName,
} from "./file_names.ts";
import { findProgramName, savedProgramNames, saveTabVersion } from "./program_records.ts";
import { type ProgramRef, pinCurrentVersion, pinnedProgram } from "./programs.ts";
import {
  deleteProjectFiles,
  findFileRecord,
  getStoredText,
  hasProject,
  listProjectPaths,
  moveProjectFile,
} from "./project_files.ts";
import { checkFileCount, normalizePath } from "./project_limits.ts";

export { DEFAULT_PROJECT_ID } from "./file_names.ts";
export {
  applyFileChanges,
  getProjectText,
  listProjectFiles,
  readProjectFile,
  saveProjectText,
} from "./project_files.ts";

/** The `projectId` in the program names of the library's read-only files. */
export const LIBRARY_ID = "library";
const DEFAULT_PROGRAM_NAME = "classic";
const ENTRY_POINT_PATTERN = /^(main|train|run)/i;

const projectPreference = createPreference("sessionStorage", "project");
const programPreference = createPreference("sessionStorage", "program");
const builtins = signal<BuiltinPrograms | undefined>(undefined);
const requestedProjectId = signal(projectPreference.get() ?? DEFAULT_PROJECT_ID);
/** The `file` record of the selected file, by which the selection follows a rename. */
const selectedFileRecordId = signal<string | undefined>(undefined);

/** The starter programs and the library's source, once they are loaded. */
export const builtinPrograms: ReadonlySignal<BuiltinPrograms | undefined> = builtins;
export const selectedProjectId = computed(() =>
  hasProject(requestedProjectId.value) ? requestedProjectId.value : DEFAULT_PROJECT_ID,
);

// A string is compared by value, so an edit does not recompute what derives from the paths.
const serializedPaths = computed(() => JSON.stringify(listProjectPaths(selectedProjectId.value)));
export const selectedProjectPaths = computed<readonly string[]>(() =>
  JSON.parse(serializedPaths.value),
);

/** The starters and the answers to exercises. They are not files, and belong to the default project. */
export const builtinProgramNames = computed(() => {
  if (selectedProjectId.value !== DEFAULT_PROJECT_ID) return [];
  const savedNames = savedProgramNames.value.filter((name) => !parseProgramName(name));
  return [...new Set([...Object.keys(builtins.value?.starters ?? {}), ...savedNames])];
});

/** Returns the program to show first: the shallowest, preferring notebooks and then entry points. */
export function findEntryPath(paths: readonly string[]): string | undefined {
  const getRank = (path: string) => {
    const typeRank = isNotebookPath(path) ? 0 : ENTRY_POINT_PATTERN.test(getBaseName(path)) ? 1 : 2;
    const isPackageFile = /^(__init__|setup)\.py$/.test(getBaseName(path));
    return isPackageFile ? Number.MAX_SAFE_INTEGER : 3 * path.split("/").length + typeRank;
  };
  const programPaths = paths.filter(isProgramPath);
  return programPaths.sort((first, second) => getRank(first) - getRank(second)).at(0) ?? paths[0];
}

function isSelectable(name: string): boolean {
  const file = parseProgramName(name);
  if (!file) return builtinProgramNames.value.includes(name);
  if (file.projectId === LIBRARY_ID) return Object.hasOwn(builtins.value?.library ?? {}, file.path);
  return (
    file.projectId === selectedProjectId.value && selectedProjectPaths.value.includes(file.path)
  );
}

/** Empty if the selected project has no files. */
const selectedName = computed(() => {
  const { name = programPreference.get(), recordId } = pinnedProgram.value ?? {};
  // Any tab may have renamed it.
  const file = findRecord("file", selectedFileRecordId.value)?.data;
  const currentName =
    findProgramName(recordId) ?? (file ? getProgramName(file.project, file.path) : name);
  if (currentName && isSelectable(currentName)) return currentName;
  if (selectedProjectId.value === DEFAULT_PROJECT_ID) return DEFAULT_PROGRAM_NAME;
  const path = findEntryPath(selectedProjectPaths.value);
  return path === undefined ? "" : getProgramName(selectedProjectId.value, path);
});

function getSelectedPathIn(projectId: string): string | undefined {
  const file = parseProgramName(selectedName.value);
  return file?.projectId === projectId ? file.path : undefined;
}

/** Unset unless a file of the selected project is on display. */
export const selectedPath = computed(() => getSelectedPathIn(selectedProjectId.value));
/** Unset unless a file of the library is on display. */
export const selectedLibraryPath = computed(() => getSelectedPathIn(LIBRARY_ID));

function findSelectedStarter(): string | undefined {
  if (selectedPath.value) return getStoredText(selectedProjectId.value, selectedPath.value);
  if (selectedLibraryPath.value) return builtins.value?.library[selectedLibraryPath.value];
  return builtins.value?.starters[selectedName.value];
}

export const selectedProgram = computed<ProgramRef>(() => ({
  name: selectedName.value,
  starter: findSelectedStarter(),
}));

export function selectProgram(name: string): void {
  const file = parseProgramName(name);
  batch(() => {
    pinCurrentVersion(name);
    selectedFileRecordId.value = file && findFileRecord(file.projectId, file.path)?.id;
  });
  programPreference.set(name);
}

export function selectFile(path: string): void {
  selectProgram(getProgramName(selectedProjectId.value, path));
}

export function selectProject(projectId: string): void {
  batch(() => {
    requestedProjectId.value = projectId;
    selectProgram(""); // the project's default
  });
  projectPreference.set(projectId);
}

/** Completes the list of programs. Storage must be loaded first. */
export function setBuiltinPrograms(programs: BuiltinPrograms): void {
  builtins.value = programs;
}

// Records the selection when it is first shown, and after its file is renamed or deleted.
effect(() => {
  if (!builtins.value) return;
  if (requestedProjectId.value !== selectedProjectId.value) selectProject(selectedProjectId.value);
  else if (pinnedProgram.value?.name !== selectedName.value) selectProgram(selectedName.value);
});

export function listProjects(): { id: string; name: string }[] {
  return listRecords("project").toSorted((first, second) => first.name.localeCompare(second.name));
}

/** Saves an empty project and returns its id. */
export function createProject(requestedName: string): string {
  const record = createRecord("project", {}, { name: getUniqueName("project", requestedName) });
  saveRecord(record);
  return record.id;
}

/** Deletes the project's record last, so that an interruption leaves no file without a project. */
export async function deleteProject(projectId: string): Promise<void> {
  await deleteProjectFiles(projectId, listProjectPaths(projectId));
  await deleteRecord(projectId);
}

/**
 * Saves and selects a new file in the selected project, at `requestedPath` or a variant of it.
 * @throws {AppError} If the project has the maximum number of files.
 */
export function createFile(requestedPath: string, text: string): void {
  checkFileCount(selectedProjectPaths.value.length + 1);
  const path = getUniquePath(requestedPath, new Set(selectedProjectPaths.value));
  batch(() => {
    saveTabVersion(getProgramName(selectedProjectId.value, path), text);
    selectFile(path);
  });
}

/** Selects the project's copy of a library file, which replaces that module when a program runs. */
export function copyLibraryFile(libraryPath: string): void {
  const path = `digitlab/${libraryPath}`;
  if (selectedProjectPaths.value.includes(path)) selectFile(path);
  else createFile(path, builtins.value?.library[libraryPath] ?? "");
}

/**
 * Renames or moves a file of the selected project. A name without an extension retains the file's,
 * and a script's is then made importable. An empty or unchanged name is ignored.
 * @throws {AppError} If `requestedPath` is invalid or in use.
 */
export function renameFile(path: string, requestedPath: string): void {
  if (!requestedPath.trim()) return;
  let newPath = normalizePath(requestedPath.trim());
  const name = getBaseName(newPath);
  if (!name.includes(".")) {
    const extension = getBaseName(path).match(/\.[^.]*$/)?.[0] ?? "";
    if (newPath + extension === path) return;
    const isModuleName = isScriptPath(path) && !name.startsWith("_");
    const fileName = isModuleName ? createUniqueFileName(name, []) : name + extension;
    newPath = newPath.slice(0, -name.length) + fileName;
  }
  if (newPath !== path) moveProjectFile(selectedProjectId.value, path, newPath);
}
