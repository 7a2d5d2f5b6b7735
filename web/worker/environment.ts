// Adapts the worker's globals to Pyodide, so it must be imported before Pyodide. The page passes
// its parameters in the worker's name; see guard.ts and lib/worker/sandbox.ts.
const [kind, touchPointCount] = self.name.split(" ");

export const IS_SANDBOXED = kind === "sandboxed";

// Pyodide refuses to start where `importScripts` works, as it does in the sandbox's classic worker.
if (IS_SANDBOXED) Object.defineProperty(self, "importScripts", { value: undefined });

// Pyodide avoids a crash on iOS 18 by detecting iOS. An iPad identifies as a Mac, so that check
// reads `maxTouchPoints`, which workers lack.
Object.defineProperty(navigator, "maxTouchPoints", { value: Number(touchPointCount) });
