// Runs a project's scripts and its notebooks' cells.
import { effect, signal, untracked } from "@preact/signals-core";
import { type ErrorInfo, toErrorInfo } from "../../../lib/errors.ts";
import { formatError } from "../../../lib/i18n/translate.ts";
import { deleteMapEntry, type MapSignal, setMapEntry } from "../../../lib/signal_map.ts";
import type { WorkerClient } from "../../../lib/worker/client.ts";
import { type FileRef, getProgramName } from "./file_names.ts";
import { createErrorItem, type ErrorItem, type OutputItem } from "./output.ts";
import { findProjectFile, getProjectText } from "./project_files.ts";
import {
  discardExecution,
  type Execution,
  getLatestExecutionId,
  runnerStatus,
  runSource,
  stopProgram,
} from "./runner.ts";

export { pendingInput, runnerStatus, stopProgram } from "./runner.ts";

export interface CellRequest extends FileRef {
  source: string;
  /** Receives the cell's whole output on each change. */
  onOutput: (output: readonly OutputItem[]) => void;
}

export interface CellOutcome {
  /** Unset if the cell did not start. */
  executionCount: number | undefined;
  failed: boolean;
}

/** The notebook whose variables the sandbox holds. */
let namespace: { programName: string; client: WorkerClient; executionCount: number } | undefined;
/** The id of the latest execution of a cell. Any other execution ends the namespace. */
let lastCellExecutionId: number | undefined;
let cellQueue: Promise<unknown> = Promise.resolve();
/** The files that have an execution, by program name. */
const executedFiles: MapSignal<string, FileRef> = signal(new Map());

// A new file can have the path of a deleted one, and must not inherit its output or variables.
effect(() => {
  for (const [programName, { projectId, path }] of executedFiles.value) {
    if (findProjectFile(projectId, path)) continue;
    untracked(() => {
      if (namespace?.programName === programName) namespace = undefined;
      discardExecution(programName);
      deleteMapEntry(executedFiles, programName);
    });
  }
});

function registerExecutedFile(projectId: string, path: string): string {
  const programName = getProgramName(projectId, path);
  setMapEntry(executedFiles, programName, { projectId, path });
  return programName;
}

/** Runs a script, and returns its execution, or `undefined` if another program is running. */
export async function runScript(projectId: string, path: string): Promise<Execution | undefined> {
  const source = getProjectText(projectId, path);
  if (source === undefined) return undefined;
  return runSource({ programName: registerExecutedFile(projectId, path), projectId, path, source });
}

/** Describes why the page ended a cell. Jupyter records Stop as a `KeyboardInterrupt`. */
function createPageErrorItem(error: ErrorInfo): ErrorItem {
  const name = error.code === "stopped" ? "KeyboardInterrupt" : "RuntimeError";
  const message = formatError(error);
  const hint = { code: error.code, values: { ...error.values }, message };
  return { kind: "error", name, value: message, traceback: "", hint };
}

async function executeCell({ projectId, path, source, onOutput }: CellRequest) {
  const programName = registerExecutedFile(projectId, path);
  if (lastCellExecutionId !== getLatestExecutionId()) namespace = undefined;
  let executionCount: number | undefined;
  const getExecutionCount = (client: WorkerClient) => {
    if (namespace?.client !== client || namespace.programName !== programName) {
      namespace = { programName, client, executionCount: 0 };
    }
    executionCount = ++namespace.executionCount;
    return executionCount;
  };
  const options = { programName, projectId, path, source, getExecutionCount, onOutput };
  const isBusy = runnerStatus.peek() !== "idle";
  const execution = await runSource(options);
  if (!isBusy) lastCellExecutionId = execution?.id;
  const traceback = execution?.result?.traceback;
  const error = isBusy ? { code: "sandbox_busy" } : execution?.error;
  const errorItems = [
    ...(traceback ? [createErrorItem(traceback)] : []),
    ...(error ? [createPageErrorItem(error)] : []),
  ];
  if (errorItems.length) onOutput([...(execution?.output ?? []), ...errorItems]);
  return { executionCount, failed: !execution || errorItems.length > 0 };
}

/** Runs a cell after those that are queued. Stop or a crash is reported as an error item. */
export function runCell(request: CellRequest): Promise<CellOutcome> {
  const outcome = cellQueue.then(() => executeCell(request));
  cellQueue = outcome.catch(toErrorInfo);
  return outcome;
}

/** Stops the running program, and discards the notebook's variables. */
export function restartKernel(): void {
  if (runnerStatus.peek() !== "idle") stopProgram();
  else if (namespace) discardExecution(namespace.programName);
  namespace = undefined;
}
