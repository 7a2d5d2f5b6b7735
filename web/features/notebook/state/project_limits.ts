// What a project may contain. Archives and programs are untrusted sources of paths and sizes.
import { AppError } from "../../../lib/errors.ts";
import { listParentPaths } from "./file_names.ts";

export const MAX_PROJECT_MEGABYTES = 250;
export const MAX_PROJECT_BYTES = MAX_PROJECT_MEGABYTES * 1e6;
export const MAX_PROJECT_FILE_COUNT = 3000;
/** The largest script or text file that can be edited. */
export const MAX_TEXT_BYTES = 1e6;
const MAX_PATH_LENGTH = 500;
/** Matches an absolute path, a ".." segment or a control character. */
const INVALID_PATH_PATTERN = /^\/|^[a-z]:\/|(^|\/)\.\.(\/|$)|\p{Cc}/iu;
/** Matches the caches and metadata that tools leave in a directory. */
const IGNORED_PATH_PATTERN =
  /(^|\/)(__MACOSX|__pycache__|\.git|\.venv|\.ipynb_checkpoints|\.DS_Store)(\/|$)/;

export function isIgnoredPath(path: string): boolean {
  return IGNORED_PATH_PATTERN.test(path);
}

/**
 * Returns `path` with forward slashes, and without empty or "." segments.
 * @throws {AppError} If `path` is empty, too long or outside the project.
 */
export function normalizePath(path: string): string {
  const posixPath = path.replaceAll("\\", "/");
  const segments = posixPath.split("/").filter((segment) => segment && segment !== ".");
  if (!segments.length || path.length > MAX_PATH_LENGTH || INVALID_PATH_PATTERN.test(posixPath)) {
    const values = { path: path.slice(0, MAX_PATH_LENGTH), limit: MAX_PATH_LENGTH };
    throw new AppError({ code: "project_path_invalid", values });
  }
  return segments.join("/");
}

/** @throws {AppError} If `fileCount` is above the limit. */
export function checkFileCount(fileCount: number): void {
  if (fileCount <= MAX_PROJECT_FILE_COUNT) return;
  throw new AppError({ code: "project_file_count", values: { limit: MAX_PROJECT_FILE_COUNT } });
}

/** @throws {AppError} If `files` exceed a limit, or one has the path of another's directory. */
export function checkProjectFiles(files: readonly { path: string; size: number }[]): void {
  checkFileCount(files.length);
  if (files.reduce((total, { size }) => total + size, 0) > MAX_PROJECT_BYTES) {
    throw new AppError({ code: "project_too_large", values: { limit: MAX_PROJECT_MEGABYTES } });
  }
  const directories = new Set(files.flatMap(({ path }) => listParentPaths(path)));
  const conflict = files.find(({ path }) => directories.has(path));
  if (conflict) throw new AppError({ code: "project_path_used", values: { path: conflict.path } });
}
