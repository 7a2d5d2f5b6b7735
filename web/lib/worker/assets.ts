// The keys of `SITE.assets` that each loading call reads. The workers and the sandbox's host,
// which downloads for its worker, share them.

export interface RuntimeAssets {
  stdlib: string;
  /** The archives that are installed in site-packages. */
  archives: string[];
  /** Everything without which Python cannot start. */
  required: string[];
  /** SIMD kernels by the byte size of their floats. Without them NumPy uses its stock loops. */
  kernels: { name: string; itemSize: number }[];
}

/** @param isComplete Whether to include all of NumPy and the standard library, for users' code. */
export function getRuntimeAssets(isComplete: boolean): RuntimeAssets {
  const stdlib = isComplete ? "stdlib-complete" : "stdlib";
  const archives = isComplete ? ["numpy-complete", "digitlab", "notebook"] : ["numpy", "digitlab"];
  const kernels = [{ name: "kernels", itemSize: 4 }];
  if (isComplete) kernels.push({ name: "doubles", itemSize: 8 });
  return { stdlib, archives, kernels, required: ["interpreter", stdlib, ...archives] };
}

/** Returns the assets that the call `name` reads after the start: none, for most calls. */
export function getCallAssets(name: string): string[] {
  switch (name) {
    case "worker.load_examples":
      return ["numpy-random", "subset"];
    case "worker.load_course":
      return ["course"];
    case "worker.load_all_mnist":
      return Object.keys(SITE.assets).filter((asset) => asset.endsWith(".gz"));
    default:
      return [];
  }
}
