// Keeps the sandbox's copy of a project equal to the stored one. Only changed files cross.
import type { IncomingFile, WrittenFileChanges } from "../../../lib/worker/api.generated.ts";
import type { WorkerClient } from "../../../lib/worker/client.ts";
import type { FileItem } from "../../../lib/worker/protocol.ts";
import { MAX_PROJECT_BYTES, MAX_PROJECT_FILE_COUNT } from "./project_limits.ts";
import { applyFileChanges, listProjectFiles, readProjectFile } from "./projects.ts";

/** Each batch is copied to Python's heap, which never shrinks. */
const BATCH_BYTE_COUNT = 16e6;

interface SandboxProject {
  projectId: string | undefined;
  /** The version of each file in the sandbox, by path; `undefined` if it has no stored version. */
  versions: Map<string, string | undefined>;
}

const sandboxProjects = new WeakMap<WorkerClient, SandboxProject>();

function getStoredVersions(projectId: string): Map<string, string> {
  return new Map(listProjectFiles(projectId).map(({ path, version }) => [path, version]));
}

/** @param projectId If unset, the sandbox gets an empty directory. */
export async function sendProjectFiles(
  client: WorkerClient,
  projectId: string | undefined,
): Promise<void> {
  let project = sandboxProjects.get(client);
  if (!project || project.projectId !== projectId || projectId === undefined) {
    await client.call("notebook.runner.clear_project", []);
    project = { projectId, versions: new Map() };
    sandboxProjects.set(client, project);
  }
  if (projectId === undefined) return;
  const { versions } = project;
  const storedVersions = getStoredVersions(projectId);
  const deleted = [...versions.keys()].filter((path) => !storedVersions.has(path));
  if (deleted.length) await client.call("notebook.runner.update_project", [[], deleted]);
  for (const path of deleted) versions.delete(path);

  const changed = [...storedVersions].filter(([path, version]) => versions.get(path) !== version);
  let written: IncomingFile[] = [];
  let byteCount = 0;
  for (const [index, [path]] of changed.entries()) {
    const bytes = await readProjectFile(projectId, path);
    written.push({ path, bytes });
    byteCount += bytes.length;
    if (byteCount < BATCH_BYTE_COUNT && index < changed.length - 1) continue;
    await client.call("notebook.runner.update_project", [written, []]);
    for (const file of written) versions.set(file.path, storedVersions.get(file.path));
    written = [];
    byteCount = 0;
  }
}

/** Saves what a program has written and deleted in the project that `client` holds, if any. */
export async function saveFileChanges(
  client: WorkerClient,
  changes: WrittenFileChanges,
): Promise<void> {
  const project = sandboxProjects.get(client);
  if (project?.projectId === undefined) return;
  if (!changes.written.length && !changes.deleted.length) return;
  // If saving fails, the next run restores the stored files.
  for (const path of changes.deleted) project.versions.delete(path);
  for (const { path } of changes.written) project.versions.set(path, undefined);
  await applyFileChanges(project.projectId, changes);
  const storedVersions = getStoredVersions(project.projectId);
  for (const { path } of changes.written) project.versions.set(path, storedVersions.get(path));
}

/** The files that a running program has closed. They are saved if the program is terminated. */
export class ClosedFiles {
  readonly #contents = new Map<string, Uint8Array<ArrayBuffer>>();
  #byteCount = 0;

  /** Ignores a file that no project would have room for, which bounds the page's memory. */
  recordItem({ path, bytes }: FileItem): void {
    this.#byteCount -= this.#contents.get(path)?.length ?? 0;
    this.#contents.delete(path);
    if (!bytes || this.#contents.size >= MAX_PROJECT_FILE_COUNT) return;
    if (this.#byteCount + bytes.length > MAX_PROJECT_BYTES) return;
    this.#contents.set(path, bytes);
    this.#byteCount += bytes.length;
  }

  getChanges(): WrittenFileChanges {
    return { written: [...this.#contents].map(([path, bytes]) => ({ path, bytes })), deleted: [] };
  }
}
