// Installs the packages that a program imports. Nothing is downloaded until the user agrees.
import { computed, effect, type ReadonlySignal, signal } from "@preact/signals-core";
import * as v from "valibot";
import { AppError, type ErrorInfo, toErrorInfo } from "../../../lib/errors.ts";
import { type MapSignal, setMapEntry } from "../../../lib/signal_map.ts";
import type { WorkerClient } from "../../../lib/worker/client.ts";
import type { DownloadProgress } from "../../../lib/worker/protocol.ts";
import {
  findPackageOfModule,
  loadPackageCatalog,
  type PackageCatalog,
  type PackageEntry,
  packageCatalog,
  resolveDependencies,
} from "./package_catalog.ts";
import {
  downloadPackages,
  fetchTotalSize,
  getBundledSize,
  readCachedPackage,
} from "./package_downloads.ts";
import { parseSandboxValue } from "./reply_schemas.ts";

const MATPLOTLIB = "matplotlib";

const requirementsSchema = v.object({
  modules: v.array(v.string()),
  guarded_modules: v.array(v.string()),
  distributions: v.array(v.string()),
  unavailable: v.array(v.string()),
  uses_pyplot: v.boolean(),
});

export interface PackageRequest {
  /** Unset for a starter. */
  projectId: string | undefined;
  path: string;
  source: string;
}

type PromptAnswer = "download" | "run_anyway" | "cancel";

/** A question that a run waits for. */
export interface PackagePrompt {
  /** The packages that the program itself asks for. */
  names: readonly string[];
  /** Those and their dependencies, without the cached ones. */
  downloads: readonly PackageEntry[];
  unavailable: readonly string[];
  /** The size of `downloads` in bytes, or 0 if the server does not state it. */
  size?: number;
  error?: ErrorInfo;
  answer: (answer: PromptAnswer) => void;
}

export type PackageActivity =
  { kind: "downloading"; progress: DownloadProgress } | { kind: "installing"; name: string };

/** The state of a download that was offered after an error. */
export type OfferState =
  | { kind: "downloading"; progress: DownloadProgress }
  | { kind: "failed"; error: ErrorInfo }
  | { kind: "ready" };

const prompt = signal<PackagePrompt | undefined>(undefined);
const activity = signal<PackageActivity | undefined>(undefined);
const offerStates: MapSignal<string, OfferState> = signal(new Map());
const installedNames = new WeakMap<WorkerClient, Set<string>>();
/** The names that the user chose to run without, by project id. */
const declinedNames = new Map<string | undefined, Set<string>>();

export const packagePrompt: ReadonlySignal<PackagePrompt | undefined> = prompt;
export const packageActivity: ReadonlySignal<PackageActivity | undefined> = activity;
export const isWaitingForPackages = computed(() => Boolean(prompt.value ?? activity.value));

async function listUncached(entries: readonly PackageEntry[]): Promise<PackageEntry[]> {
  const archives = await Promise.all(entries.map(readCachedPackage));
  return entries.filter((_, index) => !archives[index]);
}

/** Returns those of `names` that need a download, of themselves or of a dependency. */
async function listIncomplete(catalog: PackageCatalog, names: string[]): Promise<string[]> {
  const uncached = await Promise.all(
    names.map((name) => listUncached(resolveDependencies(catalog, [name]))),
  );
  return names.filter((_, index) => uncached[index].length);
}

async function askUser(
  question: Omit<PackagePrompt, "answer" | "size">,
  termination: AbortSignal,
): Promise<PromptAnswer> {
  if (termination.aborted) return "cancel";
  try {
    return await new Promise((answer) => {
      termination.addEventListener("abort", () => answer("cancel"));
      prompt.value = { ...question, size: getBundledSize(question.downloads), answer };
    });
  } finally {
    prompt.value = undefined;
  }
}

/** Asks until `names` are downloaded or the user runs without them, and returns what is declined. */
async function negotiateDownloads(
  catalog: PackageCatalog,
  names: string[],
  unavailable: string[],
  termination: AbortSignal,
): Promise<string[]> {
  let error: ErrorInfo | undefined;
  while (true) {
    const downloads = await listUncached(resolveDependencies(catalog, names));
    const answer = await askUser({ names, downloads, unavailable, error }, termination);
    if (answer === "cancel") throw new AppError({ code: "stopped" });
    if (answer === "run_anyway") return [...names, ...unavailable];
    const reportProgress = (progress: DownloadProgress) => {
      activity.value = { kind: "downloading", progress };
    };
    try {
      reportProgress({ loaded: 0, total: 0 });
      await downloadPackages(downloads, termination, reportProgress);
      return unavailable;
    } catch (cause) {
      error = toErrorInfo(cause);
    } finally {
      activity.value = undefined;
    }
  }
}

async function installPackages(client: WorkerClient, entries: PackageEntry[]): Promise<void> {
  const installed = installedNames.get(client) ?? new Set();
  installedNames.set(client, installed);
  for (const entry of entries) {
    const archive = installed.has(entry.name) ? undefined : await readCachedPackage(entry);
    if (!archive) continue;
    const { name, url, imports, isSharedLibrary } = entry;
    activity.value = { kind: "installing", name };
    const fileName = url.pathname.slice(url.pathname.lastIndexOf("/") + 1);
    const bytes = new Uint8Array(await archive.arrayBuffer());
    await client.call("worker.install_package", [{ name, fileName, isSharedLibrary, bytes }]);
    await client.call("notebook.packages.activate_modules", [imports]);
    installed.add(name);
  }
}

/**
 * Installs in `client` what a script or a cell imports, after asking about any download.
 * The project's files must be in the sandbox already.
 *
 * @throws {AppError} With the code "stopped" if the user cancels, or if `client` is terminated.
 */
export async function preparePackages(
  client: WorkerClient,
  { projectId, path, source }: PackageRequest,
): Promise<void> {
  loadPackageCatalog().catch(() => {}); // for the offer after an error
  const requirements = parseSandboxValue(
    requirementsSchema,
    await client.call("notebook.packages.find_requirements", [path, source]),
  );
  const { modules, guarded_modules: guardedModules, distributions } = requirements;
  // The scan cannot tell where these are needed, except for matplotlib.
  const chosenNames = [...offerStates.value.keys()].filter(
    (name) =>
      getOfferState(name)?.kind === "ready" &&
      !installedNames.get(client)?.has(name) &&
      (name !== MATPLOTLIB || requirements.uses_pyplot),
  );
  const lists = [modules, guardedModules, distributions, requirements.unavailable, chosenNames];
  if (!lists.flat().length) return;

  const catalog = await loadPackageCatalog();
  const getPackageNames = (moduleNames: string[]) =>
    moduleNames.flatMap((moduleName) => findPackageOfModule(catalog, moduleName)?.name ?? []);
  const requestedNames = [
    ...getPackageNames(modules),
    ...distributions.filter((name) => catalog.has(name)),
  ];
  const declined = declinedNames.get(projectId) ?? new Set();
  const removeDeclined = (names: string[]) => [...new Set(names).difference(declined)];
  const missingNames = await listIncomplete(catalog, removeDeclined(requestedNames));
  const unavailable = removeDeclined([
    ...requirements.unavailable,
    ...distributions.filter((name) => !catalog.has(name)),
  ]);

  const termination = new AbortController();
  const stopObserving = effect(() => {
    if (client.isTerminated) termination.abort();
  });
  try {
    if (missingNames.length || unavailable.length) {
      const names = await negotiateDownloads(
        catalog,
        missingNames,
        unavailable,
        termination.signal,
      );
      declinedNames.set(projectId, declined.union(new Set(names)));
    }
    const names = [...requestedNames, ...getPackageNames(guardedModules), ...chosenNames];
    const incompleteNames = await listIncomplete(catalog, names);
    const cachedNames = names.filter((name) => !incompleteNames.includes(name));
    await installPackages(client, resolveDependencies(catalog, cachedNames));
  } finally {
    stopObserving();
    activity.value = undefined;
  }
}

/** Asks the server for the size of the downloads that the prompt lists. */
export async function checkPromptSize(): Promise<void> {
  const question = prompt.value;
  if (!question) return;
  const changes = await fetchTotalSize(question.downloads).then(
    (size) => ({ size, error: undefined }),
    (cause: unknown) => ({ error: toErrorInfo(cause) }),
  );
  if (prompt.value === question) prompt.value = { ...question, ...changes };
}

/** Returns the package that would prevent the error or note `hint`, if there is one. */
export function findOfferedPackage({ code, values }: ErrorInfo): PackageEntry | undefined {
  if (["unsupported_plot", "needs_matplotlib", "savefig_needs_matplotlib"].includes(code)) {
    return packageCatalog.value.get(MATPLOTLIB);
  }
  if (code !== "module_not_found" && code !== "mnist_loader_only") return undefined;
  return findPackageOfModule(packageCatalog.value, String(values?.name));
}

export function getOfferState(name: string): OfferState | undefined {
  return offerStates.value.get(name);
}

/** Downloads the package `name`, which later runs install until the page is reloaded. */
export async function acceptOffer(name: string): Promise<void> {
  const reportProgress = (progress: DownloadProgress) =>
    setMapEntry(offerStates, name, { kind: "downloading", progress });
  try {
    reportProgress({ loaded: 0, total: 0 });
    const downloads = await listUncached(resolveDependencies(packageCatalog.value, [name]));
    await downloadPackages(downloads, new AbortController().signal, reportProgress);
    setMapEntry(offerStates, name, { kind: "ready" });
  } catch (cause) {
    setMapEntry(offerStates, name, { kind: "failed", error: toErrorInfo(cause) });
  }
}
