import { memoizeAsync } from "./async.ts";
import { AppError } from "./errors.ts";

/**
 * Returns a function that loads a module and can be retried. A browser caches a failed `import()`
 * until the page is reloaded, so each retry imports the same chunk under a new query string.
 *
 * @param name The module's file name without its extension.
 * @param importModule A literal `import()`, from which the bundler makes the chunk.
 */
export function createModuleLoader<Module>(
  name: string,
  importModule: () => Promise<Module>,
): () => Promise<Module> {
  let failureCount = 0;
  return memoizeAsync(async () => {
    try {
      if (!failureCount) return await importModule();
      const chunks = String(document.getElementById("entry")?.dataset.chunks).split(" ");
      const chunk = chunks.find((file) => file.startsWith(`${name}-`));
      return (await import(
        new URL(`${chunk}?retry=${failureCount}`, import.meta.url).href
      )) as Module;
    } catch {
      failureCount += 1;
      throw new AppError({ code: "file_missing", values: { file: `${name}.js` } });
    }
  });
}
