// Sends the page each project file that a running program closes. Stop terminates the worker, so
// without these copies a checkpoint that the program had written would be lost.
import type { FileItem } from "../lib/worker/protocol.ts";

/** `PROJECT_ROOT` in py/digitlab/app/notebook/project_files.py. */
const PROJECT_PREFIX = "/project/";
const ACCESS_MODE_MASK = 3; // the result is 0 for a read-only stream
// A token bucket, in bytes. A file may overdraw it, and a small one counts as `MIN_FILE_COST`.
const MAX_BYTE_BUDGET = 20e6;
const BYTES_PER_MS = 5e3;
const MIN_FILE_COST = 1e5;

interface FileStream {
  path: string;
  flags: number;
}

/** The part of Emscripten's `FS` that is used here. Its system calls go through these methods. */
export interface WatchedFileSystem {
  streams: (FileStream | null)[];
  analyzePath(
    path: string,
    ignoresLink: boolean,
  ): { path: string; object: { mode: number } | null };
  isFile(mode: number): boolean;
  readFile(path: string): Uint8Array<ArrayBuffer>;
  close(stream: FileStream): void;
  rename(oldPath: string, newPath: string): void;
  unlink(path: string): void;
}

function isWritable(stream: FileStream): boolean {
  return (stream.flags & ACCESS_MODE_MASK) !== 0;
}

export class FileWatcher {
  readonly #fileSystem: WatchedFileSystem;
  readonly #originalMethods: Pick<WatchedFileSystem, "close" | "rename" | "unlink">;
  readonly #sendItem: (item: FileItem) => void;
  readonly #changedPaths = new Set<string>();
  #byteBudget = MAX_BYTE_BUDGET;
  #lastRefillTime = performance.now();

  constructor(fileSystem: WatchedFileSystem, sendItem: (item: FileItem) => void) {
    const { close, rename, unlink } = fileSystem;
    this.#fileSystem = fileSystem;
    this.#originalMethods = { close, rename, unlink };
    this.#sendItem = sendItem;
    const resolvePath = (path: string) => fileSystem.analyzePath(path, true).path;
    fileSystem.close = (stream) => {
      close(stream);
      if (isWritable(stream)) this.#recordChanges([stream.path]);
    };
    fileSystem.rename = (oldPath, newPath) => {
      const resolvedOldPath = resolvePath(oldPath);
      rename(oldPath, newPath);
      this.#recordChanges([resolvedOldPath, resolvePath(newPath)]);
    };
    fileSystem.unlink = (path) => {
      const resolvedPath = resolvePath(path);
      unlink(path);
      this.#recordChanges([resolvedPath]);
    };
  }

  stopWatching(): void {
    Object.assign(this.#fileSystem, this.#originalMethods);
  }

  /** Sends the changed files that the rate limit allows, except for those being written again. */
  sendChanges(): void {
    if (!this.#changedPaths.size) return;
    const fileSystem = this.#fileSystem;
    const now = performance.now();
    const refill = (now - this.#lastRefillTime) * BYTES_PER_MS;
    this.#byteBudget = Math.min(MAX_BYTE_BUDGET, this.#byteBudget + refill);
    this.#lastRefillTime = now;
    for (const path of this.#changedPaths) {
      if (this.#byteBudget <= 0) return;
      if (fileSystem.streams.some((stream) => stream?.path === path && isWritable(stream)))
        continue;
      this.#changedPaths.delete(path);
      const node = fileSystem.analyzePath(path, true).object;
      const bytes = node && fileSystem.isFile(node.mode) ? fileSystem.readFile(path) : undefined;
      this.#byteBudget -= Math.max(MIN_FILE_COST, bytes?.length ?? 0);
      this.#sendItem({ kind: "file", path: path.slice(PROJECT_PREFIX.length), bytes });
    }
  }

  #recordChanges(paths: string[]): void {
    for (const path of paths) {
      if (path?.startsWith(PROJECT_PREFIX)) this.#changedPaths.add(path); // a pipe has no path
    }
    this.sendChanges();
  }
}
