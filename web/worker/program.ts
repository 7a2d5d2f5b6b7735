// Runs a user's program, with its standard streams and `input()` connected to the page.
import type { ProgramItem, ProgramReply, ProgramRequest } from "../lib/worker/api.generated.ts";
import type { FileItem, StreamItem } from "../lib/worker/protocol.ts";
import { FileWatcher } from "./file_watcher.ts";
import { OutputBuffer } from "./output_buffer.ts";
import type { PythonRuntime } from "./runtime.ts";

let pendingInput: PromiseWithResolvers<string> | undefined;

/** Resumes the program that waits in `input()`, which returns `line`. */
export function resolveInput(line: string): undefined {
  pendingInput?.resolve(line);
}

export async function runProgram(
  runtime: PythonRuntime,
  program: ProgramRequest,
  sendItem: (item: ProgramItem | StreamItem | FileItem) => void,
): Promise<ProgramReply> {
  const { pyodide } = runtime;
  const output = new OutputBuffer<ProgramItem>(pyodide, sendItem);
  const watcher = new FileWatcher(pyodide.FS, sendItem);
  const createWriter = (name: StreamItem["name"]) => ({
    write(bytes: Uint8Array) {
      watcher.sendChanges();
      return output.write(name, bytes);
    },
  });
  pyodide.setStdout(createWriter("stdout"));
  pyodide.setStderr(createWriter("stderr"));
  pyodide.setStdin({ stdin: () => null });
  try {
    return await runtime.callSuspendingEndpoint(
      "notebook.runner.run_program",
      [program],
      (item) => {
        output.sendItem(item);
        if (item.kind !== "input") return undefined;
        pendingInput = Promise.withResolvers();
        return pendingInput.promise;
      },
    );
  } finally {
    output.flush();
    watcher.stopWatching();
  }
}
