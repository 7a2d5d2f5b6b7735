// Paths of project files, and the names under which their text is stored.
export const DEFAULT_PROJECT_ID = "default";

const MAX_STEM_LENGTH = 40;
/** Matches before a stem that is not an identifier, or that would hide a built-in name. */
const RESERVED_STEM_PATTERN = /^(?=\d|(classic|numpy|digitlab|data_loader|matplotlib)$)/;

export interface FileRef {
  projectId: string;
  /** From the project's root, with forward slashes. */
  path: string;
}

export function isScriptPath(path: string): boolean {
  return /\.py$/i.test(path);
}

export function isNotebookPath(path: string): boolean {
  return /\.ipynb$/i.test(path);
}

export function isProgramPath(path: string): boolean {
  return isScriptPath(path) || isNotebookPath(path);
}

export function getBaseName(path: string): string {
  return path.slice(path.lastIndexOf("/") + 1);
}

/** Returns the directories above `path`: "a" and "a/b" for "a/b/c.py". */
export function listParentPaths(path: string): string[] {
  return [...path.matchAll(/\//g)].map(({ index }) => path.slice(0, index));
}

/**
 * Returns the key of a file's text in `code` records: "/<projectId>/<path>", or only `path` for a
 * script of the default project. Starters and exercises have keys without a slash or an extension.
 */
export function getProgramName(projectId: string, path: string): string {
  const isDefaultScript = projectId === DEFAULT_PROJECT_ID && path.endsWith(".py");
  return isDefaultScript ? path : `/${projectId}/${path}`;
}

/** The inverse of `getProgramName`. Returns `undefined` for a starter or an exercise. */
export function parseProgramName(name: string): FileRef | undefined {
  const match = name.match(/^\/([^/]+)\/(.+)$/s);
  if (match) return { projectId: match[1], path: match[2] };
  return name.endsWith(".py") ? { projectId: DEFAULT_PROJECT_ID, path: name } : undefined;
}

export function removeExtension(name: string): string {
  return name.replace(/\.py$/i, "");
}

/** Returns a file name like `requestedName` that `import` accepts and that is not in use. */
export function createUniqueFileName(requestedName: string, usedNames: readonly string[]): string {
  const words = removeExtension(requestedName.normalize("NFKC")).match(/[\p{L}\p{N}]+/gu);
  const stem = (words?.join("_") ?? "program")
    .replace(RESERVED_STEM_PATTERN, "my_")
    .slice(0, MAX_STEM_LENGTH);
  let name = `${stem}.py`;
  for (let suffix = 2; usedNames.includes(name); suffix++) name = `${stem}_${suffix}.py`;
  return name;
}
