// Runs a Python script in Pyodide, with three directories mounted at /numpy, /source and /output.
// Usage: node run_in_pyodide.ts SCRIPT ARGUMENT NUMPY_DIRECTORY SOURCE_DIRECTORY OUTPUT_DIRECTORY
import { readFileSync } from "node:fs";
import { loadPyodide } from "pyodide";

const [script, argument, numpyDirectory, sourceDirectory, outputDirectory] = process.argv.slice(2);
// A fixed hash seed makes the bytecode reproducible.
const pyodide = await loadPyodide({ env: { PYTHONHASHSEED: "0" } });
pyodide.mountNodeFS("/numpy", numpyDirectory);
pyodide.mountNodeFS("/source", sourceDirectory);
pyodide.mountNodeFS("/output", outputDirectory);
pyodide.globals.set("ARGUMENT", argument);
try {
  pyodide.runPython("import sys; sys.path[:0] = ['/numpy', '/source']; sys.argv[1:] = [ARGUMENT]");
  pyodide.runPython(readFileSync(script, "utf8"));
} catch (error) {
  console.error(String(error));
  process.exitCode = 1;
}
