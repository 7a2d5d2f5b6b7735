// The packages of Pyodide's distribution, as sitebuild/packages.py lists them.
import { type ReadonlySignal, signal } from "@preact/signals-core";
import { memoizeAsync } from "../../../lib/async.ts";
import { AppError } from "../../../lib/errors.ts";

const CATALOG_FILE = "packages.json";

export interface PackageEntry {
  /** The normalised name of the distribution, such as "scikit-learn". */
  name: string;
  version: string;
  url: URL;
  sha256: string;
  /** Its top-level modules. */
  imports: string[];
  dependencies: string[];
  isSharedLibrary: boolean;
  /** In bytes. The lock file has no sizes, so only a bundled package has one. */
  size?: number;
}

export type PackageCatalog = ReadonlyMap<string, PackageEntry>;
type CatalogFile = Record<string, Omit<PackageEntry, "name" | "url"> & { url: string }>;

const loadedCatalog = signal<PackageCatalog>(new Map());

/** Empty until `loadPackageCatalog` has succeeded. */
export const packageCatalog: ReadonlySignal<PackageCatalog> = loadedCatalog;

export const loadPackageCatalog = memoizeAsync(async (): Promise<PackageCatalog> => {
  try {
    const response = await fetch(new URL(CATALOG_FILE, location.href));
    const file: CatalogFile = await response.json();
    loadedCatalog.value = new Map(
      Object.entries(file).map(([name, entry]) => [
        name,
        { ...entry, name, url: new URL(entry.url, location.href) },
      ]),
    );
    return loadedCatalog.value;
  } catch {
    throw new AppError({ code: "file_missing", values: { file: CATALOG_FILE } });
  }
});

/** Returns the package that provides the dotted name `moduleName`. */
export function findPackageOfModule(
  catalog: PackageCatalog,
  moduleName: string,
): PackageEntry | undefined {
  const [topLevelName] = moduleName.split(".");
  return [...catalog.values()].find(({ imports }) => imports.includes(topLevelName));
}

/** Returns the packages in `names` and all that they need, each after its dependencies. */
export function resolveDependencies(
  catalog: PackageCatalog,
  names: Iterable<string>,
): PackageEntry[] {
  const visited = new Set<string>();
  const visitPackage = (name: string): PackageEntry[] => {
    const entry = catalog.get(name);
    if (!entry || visited.has(name)) return [];
    visited.add(name);
    return [...entry.dependencies.flatMap(visitPackage), entry];
  };
  return [...names].flatMap(visitPackage);
}
