// A Python interpreter with NumPy and digitlab installed.
import type { PyodideInterface } from "pyodide";
import type { PyCallable, PyProxy } from "pyodide/ffi";
import type { PythonCalls } from "../lib/worker/api.generated.ts";
import { getRuntimeAssets } from "../lib/worker/assets.ts";
import { WorkerError } from "../lib/worker/downloads.ts";
import type { DownloadProgress, MountedFile, Reply } from "../lib/worker/protocol.ts";
import { AssetSource } from "./asset_source.ts";
import { startInterpreter } from "./interpreter.ts";

const MOUNT_POINT = "/uploads";
const NEWLINE_BYTE = 10;
const SITE_INFO = JSON.stringify({ bundled: SITE.bundled, hasAllMnist: SITE.hasAllMnist });
const CREATE_BRIDGE_SCRIPT = `
import gc, json
gc.disable()  # importing creates many objects and almost no garbage
from digitlab.app.bridge import Bridge
gc.freeze()
gc.enable()
Bridge(json.loads('${SITE_INFO}')).call
`;

/** The part of Emscripten's `FS` that is used here. Pyodide's types do not declare it. */
interface FileSystem {
  filesystems: { WORKERFS: unknown };
  analyzePath(path: string): { exists: boolean };
  mkdirTree(path: string): void;
  mount(type: unknown, options: { blobs: readonly MountedFile[] }, path: string): void;
  unmount(path: string): void;
  writeFile(path: string, bytes: Uint8Array, options: { canOwn: boolean }): void;
}

/** Returns a deep copy of a Python value, with plain objects for its dicts. */
function convertToJs(proxy: PyProxy): unknown {
  return proxy.toJs({ create_pyproxies: false, dict_converter: Object.fromEntries });
}

function getReplyValue({ value, error }: Reply): unknown {
  if (error) throw new WorkerError(error.code, error.values, error.message);
  return value;
}

export class PythonRuntime {
  readonly pyodide: PyodideInterface;
  /** Why NumPy uses its stock loops. Unset if the SIMD kernels are active. */
  simdFailure: string | undefined;
  readonly #fileSystem: FileSystem;
  readonly #sitePackagesPath: string;
  /** `Bridge.call` in py/digitlab/app/bridge.py. */
  readonly #callBridge: PyCallable;

  /** @param isComplete Whether to install all of NumPy and the standard library. */
  static async start(
    isComplete: boolean,
    onProgress: (progress: DownloadProgress) => void,
  ): Promise<PythonRuntime> {
    const { stdlib, archives: archiveNames, required, kernels } = getRuntimeAssets(isComplete);
    const assets = new AssetSource(required, onProgress);
    const kernelDownloads = kernels.map(({ name }) =>
      new AssetSource([name]).readBytes(name).catch(() => undefined),
    );
    const [pyodide, ...archives] = await Promise.all([
      startInterpreter(assets, stdlib),
      ...archiveNames.map((name) => assets.readBytes(name)),
    ]);
    const runtime = new PythonRuntime(pyodide, archives);
    for (const [index, { itemSize }] of kernels.entries()) {
      runtime.simdFailure ??= runtime.#installKernels(await kernelDownloads[index], itemSize);
    }
    return runtime;
  }

  constructor(pyodide: PyodideInterface, archives: Uint8Array[]) {
    this.pyodide = pyodide;
    this.#fileSystem = pyodide.FS;
    this.#sitePackagesPath = pyodide.runPython("import sys; sys.path[-1]");
    for (const archive of archives) this.installArchive(archive);
    this.#callBridge = pyodide.runPython(CREATE_BRIDGE_SCRIPT);
  }

  /** Writes a file, and takes ownership of `bytes` instead of copying them. */
  writeFile(path: string, bytes: Uint8Array): void {
    this.#fileSystem.writeFile(path, bytes, { canOwn: true });
  }

  /** Writes a file at `relativePath` within site-packages. */
  installFile(relativePath: string, bytes: Uint8Array): void {
    const path = `${this.#sitePackagesPath}/${relativePath}`;
    this.#fileSystem.mkdirTree(path.slice(0, path.lastIndexOf("/")));
    this.writeFile(path, bytes);
  }

  /**
   * Installs an archive of py/sitebuild/archives.py: a line of JSON with each file's path and
   * size, followed by the files' contents.
   */
  installArchive(archive: Uint8Array): void {
    let offset = archive.indexOf(NEWLINE_BYTE) + 1;
    const header = new TextDecoder().decode(archive.subarray(0, offset));
    const entries: [path: string, size: number][] = JSON.parse(header);
    for (const [path, size] of entries) {
      this.installFile(path, archive.subarray(offset, offset + size));
      offset += size;
    }
    this.pyodide.runPython("sys.path_importer_cache.clear()");
  }

  /** Replaces the mounted files without copying them, and returns their top-level paths. */
  mountFiles(files: readonly MountedFile[]): string[] {
    const fileSystem = this.#fileSystem;
    if (fileSystem.analyzePath(MOUNT_POINT).exists) fileSystem.unmount(MOUNT_POINT);
    else fileSystem.mkdirTree(MOUNT_POINT);
    fileSystem.mount(fileSystem.filesystems.WORKERFS, { blobs: files }, MOUNT_POINT);
    return [...new Set(files.map(({ name }) => `${MOUNT_POINT}/${name.split("/")[0]}`))];
  }

  /**
   * Calls an endpoint and yields its replies. Pass the response to a request to `next`.
   */
  *iterateReplies(
    name: string,
    parameters: readonly unknown[],
  ): Generator<Reply, undefined, unknown> {
    const replies = this.#withPythonValue(parameters, (pythonParameters) =>
      this.#callBridge(name, pythonParameters),
    );
    try {
      let response: unknown;
      while (true) {
        const proxy = this.#withPythonValue(response, (value) => replies.send(value));
        const reply = convertToJs(proxy) as Reply;
        proxy.destroy();
        response = yield reply;
      }
    } finally {
      replies.destroy();
    }
  }

  /**
   * Calls an endpoint that is not a job, and returns its result.
   *
   * @throws {WorkerError} With the endpoint's error.
   */
  callEndpoint<Name extends keyof PythonCalls>(
    name: Name,
    parameters: PythonCalls[Name]["parameters"],
  ): PythonCalls[Name]["result"] {
    const [reply] = this.iterateReplies(name, parameters);
    return getReplyValue(reply) as PythonCalls[Name]["result"];
  }

  /**
   * Calls a `Streaming` endpoint. In a browser with JavaScript Promise Integration, the endpoint
   * can wait for a promise that `onItem` returns.
   *
   * @throws {WorkerError} With the endpoint's error.
   */
  async callSuspendingEndpoint<Name extends keyof PythonCalls>(
    name: Name,
    parameters: PythonCalls[Name]["parameters"],
    onItem: (item: PythonCalls[Name]["item"]) => unknown,
  ): Promise<PythonCalls[Name]["result"]> {
    const handleItem = (item: PyProxy) => onItem(convertToJs(item) as PythonCalls[Name]["item"]);
    const replies = this.#withPythonValue(parameters, (pythonParameters) =>
      this.#callBridge(name, pythonParameters, handleItem),
    );
    const send: PyCallable = replies.send;
    const canSuspend = "Suspending" in WebAssembly;
    const proxy: PyProxy = canSuspend ? await send.callPromising(undefined) : send(undefined);
    const reply = convertToJs(proxy) as Reply;
    proxy.destroy();
    replies.destroy();
    return getReplyValue(reply) as PythonCalls[Name]["result"];
  }

  /** Converts `value` to Python for the duration of `useValue`. */
  #withPythonValue(value: unknown, useValue: (pythonValue: unknown) => PyProxy): PyProxy {
    const pythonValue = this.pyodide.toPy(value);
    try {
      return useValue(pythonValue);
    } finally {
      pythonValue?.destroy?.(); // a primitive has no proxy to destroy
    }
  }

  /** Returns the reason for a failure, or `undefined` if the kernels are now active. */
  #installKernels(
    library: Uint8Array<ArrayBuffer> | undefined,
    itemSize: number,
  ): string | undefined {
    if (!library) return "download";
    if (!WebAssembly.validate(library)) return "WebAssembly SIMD";
    const path = `/tmp/kernels${itemSize}.so`;
    this.writeFile(path, library);
    return this.callEndpoint("kernels.install_kernels", [path, itemSize]);
  }
}
