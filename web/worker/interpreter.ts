// Starts Pyodide from the site's own assets.
import { loadPyodide, type PyodideInterface } from "pyodide";
import {
  type AssetDownloader,
  createDamagedAssetError,
  WorkerError,
} from "../lib/worker/downloads.ts";

// Imported at once, because compilation cannot begin without it.
const emscriptenModule = import("pyodide/pyodide.asm.mjs").catch(() => undefined);

/**
 * Pyodide fetches its own files, reports no progress, and never settles if one fails. So while it
 * starts, `fetch` serves it from `assets`, and each failure is intercepted before Pyodide sees it.
 *
 * @param stdlibName The asset that holds the standard library.
 * @throws {WorkerError} If an asset is missing or damaged, or the browser cannot compile it.
 */
export async function startInterpreter(
  assets: AssetDownloader,
  stdlibName: string,
): Promise<PyodideInterface> {
  const wasmResponse = new Response(assets.openStream("interpreter"), {
    headers: { "Content-Type": "application/wasm" },
  });
  const { fetch: nativeFetch } = self;
  const { instantiateStreaming } = WebAssembly;
  try {
    return await new Promise((resolve, reject) => {
      /** Rejects the start, and returns a promise that leaves Pyodide waiting. */
      const abortStart = (cause: unknown) => new Promise<never>(() => reject(cause));
      const stdlib = assets.readBytes(stdlibName).catch(abortStart);
      self.fetch = async (url) =>
        String(url).endsWith(".wasm") ? wasmResponse : new Response(await stdlib);
      WebAssembly.instantiateStreaming = (source, imports) =>
        instantiateStreaming(source, imports).catch(() =>
          abortStart(assets.error ?? new WorkerError("interpreter")),
        );
      loadPyodide({
        indexURL: "file:///", // never requested, because `fetch` is replaced above
        lockFileContents: JSON.stringify({ info: SITE.pyodide, packages: {} }),
        createPyodideModule: async (settings) => {
          const module = await emscriptenModule;
          if (module) return module.default(settings);
          return abortStart(new WorkerError("file_missing", { file: "pyodide.asm.js" }));
        },
      }).then(resolve, () => reject(createDamagedAssetError(stdlibName)));
    });
  } finally {
    self.fetch = nativeFetch;
    WebAssembly.instantiateStreaming = instantiateStreaming;
  }
}
