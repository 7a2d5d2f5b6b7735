// Installs a package whose bytes the page has downloaded and verified.
import type { PyodideInterface } from "pyodide";
import { WorkerError } from "../lib/worker/downloads.ts";
import type { PackageArchive } from "../lib/worker/protocol.ts";

/** What `loadPackage` uses after its own download. Pyodide's types do not declare it. */
interface PyodideInternals {
  sitepackages: string;
  dsodir: string;
  /** Unpacks an archive, and loads its shared libraries. */
  install(bytes: Uint8Array, fileName: string, directory: string): Promise<void>;
}

/** @throws {WorkerError} If the archive cannot be unpacked, or a library cannot be linked. */
export async function installPackage(
  pyodide: PyodideInterface,
  { name, fileName, isSharedLibrary, bytes }: PackageArchive,
): Promise<undefined> {
  const internals: PyodideInternals = Reflect.get(pyodide, "_api");
  const directory = isSharedLibrary ? internals.dsodir : internals.sitepackages;
  try {
    await internals.install(bytes, fileName, directory);
  } catch (error) {
    if (Object(error).pyodide_fatal_error) throw error;
    const reason = String(error).trim().split("\n").at(-1);
    throw new WorkerError("package_install", { name, reason });
  }
}
