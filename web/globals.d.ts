/** The build's configuration. sitebuild/site.py defines it, and the bundler inlines it. */
declare const SITE: {
  /** The number of training examples in the bundled MNIST subset. */
  bundled: number;
  hasAllMnist: boolean;
  /** The `info` of pyodide-lock.json. */
  pyodide: object;
  /** The file name of the worker's script. */
  worker: string;
  sandboxDocument: string;
  assets: Record<string, { file: string; size: number }>;
  /** The files that the service worker caches. Defined only in its bundle. */
  offline: { path: string; key: string; integrity: string; onDemand: boolean }[];
};

/** The main worker, which guard.ts starts before the page's script loads, and its factory. */
declare var FIRST_WORKER: import("./lib/worker/protocol.ts").WorkerHandle;
declare var START_WORKER: () => typeof FIRST_WORKER;

declare module "*.css" {
  /** Only with the import attribute `type: "text"`. */
  const text: string;
  export default text;
}
declare module "pyodide/pyodide.asm.mjs";
