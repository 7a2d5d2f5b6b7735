// Installs the kernels in Pyodide, then calls one function of kernel_cases.py per line of stdin.
// Usage: node pyodide_host.js NUMPY_DIRECTORY SOURCE_DIRECTORY CASES_DIRECTORY KERNELS_DIRECTORY
// A request is the JSON array [name, ...arguments]. A response is { value } or { error }.
import { createInterface } from "node:readline";
import { loadPyodide } from "pyodide";

const [numpyDirectory, sourceDirectory, casesDirectory, kernelsDirectory] = process.argv.slice(2);
const pyodide = await loadPyodide();
pyodide.mountNodeFS("/numpy", numpyDirectory);
pyodide.mountNodeFS("/source", sourceDirectory);
pyodide.mountNodeFS("/cases", casesDirectory);
pyodide.mountNodeFS("/kernels", kernelsDirectory);
const handleRequest = pyodide.runPython(`
  import json, sys
  sys.path[:0] = ["/numpy", "/source", "/cases"]
  import kernel_cases
  from digitlab import simd

  for itemsize in simd.REPLACED_UFUNCS:
      simd.install_kernels(f"/kernels/{itemsize}.so", itemsize)

  def handle_request(line):
      name, *arguments = json.loads(line)
      return getattr(kernel_cases, name)(*arguments)

  handle_request
`);
for await (const line of createInterface({ input: process.stdin })) {
  try {
    console.log(JSON.stringify({ value: handleRequest(line) ?? null }));
  } catch (error) {
    console.log(JSON.stringify({ error: String(error) }));
  }
}
