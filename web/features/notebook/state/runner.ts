// Runs programs in the sandbox, one at a time, and holds the latest execution of each.
import { batch, computed, type ReadonlySignal, signal } from "@preact/signals-core";
import * as v from "valibot";
import { AppError, type ErrorInfo, toErrorInfo } from "../../../lib/errors.ts";
import { runAction } from "../../../lib/notices.ts";
import { deleteMapEntry, type MapSignal, setMapEntry } from "../../../lib/signal_map.ts";
import type {
  ProgramExercise,
  ProgramResult,
  ProgramScore,
} from "../../../lib/worker/api.generated.ts";
import type { WorkerClient } from "../../../lib/worker/client.ts";
import { DEFAULT_PROJECT_ID } from "./file_names.ts";
import { addOutputItem, type OutputItem } from "./output.ts";
import { preparePackages } from "./packages.ts";
import { getSource, type ProgramRef } from "./programs.ts";
import { ClosedFiles, saveFileChanges, sendProjectFiles } from "./project_sync.ts";
import {
  fileItemSchema,
  inputItemSchema,
  parseSandboxValue,
  replySchema,
} from "./reply_schemas.ts";
import { prepareSandbox, restartSandbox, sendCanvas, sendDatasets, sendMnist } from "./sandbox.ts";

export { preloadSandbox } from "./sandbox.ts";

/** The path of a program that is not a project's file. */
const DEFAULT_PATH = "program.py";
/** After these errors of the worker the sandbox is replaced, and the mapped error is shown. */
const FATAL_ERRORS = new Map<string, ErrorInfo>([
  ["memory", { code: "program_memory" }],
  ["crashed", { code: "program_crashed" }],
  ["unexpected", { code: "program_crashed" }],
]);

/** One run of a script or a cell. It is replaced by a copy on each change. */
export interface Execution {
  readonly id: number;
  readonly programName: string;
  readonly path: string;
  readonly source: string;
  readonly output: readonly OutputItem[];
  /** Set once the program has ended, even with an exception. */
  readonly result?: ProgramResult;
  /** Why it could not start or finish, or why one of its networks could not be used. */
  readonly error?: ErrorInfo;
  /** The test scores of its networks, by variable name. */
  readonly scores: Readonly<Record<string, ProgramScore>>;
}

export interface RunOptions {
  programName: string;
  /** Unset for a starter or an exercise, which runs in an empty directory. */
  projectId?: string;
  path: string;
  source: string;
  exercise?: ProgramExercise | undefined;
  /** Set for a cell. It is called just before the cell runs; count 1 starts a new namespace. */
  getExecutionCount?: (client: WorkerClient) => number;
  onOutput?: (output: readonly OutputItem[]) => void;
}

/** A call of `input()` that waits for the user. */
export interface PendingInput {
  prompt: string;
  sendLine: (line: string) => void;
}

const executionsByName: MapSignal<string, Execution> = signal(new Map());
const status = signal<"idle" | "loading" | "running">("idle");
const currentInput = signal<PendingInput | undefined>(undefined);
const lastFinishedRun = signal<{ executionId: number; client: WorkerClient } | undefined>(
  undefined,
);
let lastExecutionId = 0;

export const runnerStatus: ReadonlySignal<"idle" | "loading" | "running"> = status;
export const pendingInput: ReadonlySignal<PendingInput | undefined> = currentInput;
/** The execution whose variables the sandbox still holds, with the client of that sandbox. */
export const liveRun = computed(() =>
  lastFinishedRun.value?.client.isTerminated ? undefined : lastFinishedRun.value,
);

export function getExecution(programName: string): Execution | undefined {
  return executionsByName.value.get(programName);
}

export function getLatestExecutionId(): number {
  return lastExecutionId;
}

/** Forgets the output and the networks of `programName`. */
export function discardExecution(programName: string): void {
  const executionId = executionsByName.peek().get(programName)?.id;
  if (lastFinishedRun.peek()?.executionId === executionId) lastFinishedRun.value = undefined;
  deleteMapEntry(executionsByName, programName);
}

/** Applies changes to `execution`, unless a later run of its program has replaced it. */
export function updateExecution(
  { id, programName }: Execution,
  getChanges: (current: Execution) => Partial<Execution>,
): void {
  const current = executionsByName.peek().get(programName);
  if (current?.id !== id) return;
  setMapEntry(executionsByName, programName, { ...current, ...getChanges(current) });
}

/** Runs `action`, and shows its error with the output of `execution`. */
export function runExecutionAction(
  execution: Execution,
  action: () => Promise<void>,
): Promise<void> {
  updateExecution(execution, () => ({ error: undefined }));
  return runAction(() =>
    action().catch((cause: unknown) => {
      const error = toErrorInfo(cause);
      updateExecution(execution, () => ({ error }));
    }),
  );
}

function requestInput(client: WorkerClient, prompt: string): void {
  const sendLine = (line: string) => {
    currentInput.value = undefined;
    client.call("worker.send_input", [line]).catch(() => {}); // the run reports a termination
  };
  currentInput.value = { prompt, sendLine };
}

function handleWorkerError(cause: unknown): never {
  const error = cause instanceof AppError && FATAL_ERRORS.get(cause.info.code);
  if (!error) throw cause;
  restartSandbox(error);
  throw new AppError(error);
}

async function executeInSandbox(
  client: WorkerClient,
  execution: Execution,
  { projectId, path, source, exercise, getExecutionCount, onOutput }: RunOptions,
): Promise<ProgramResult> {
  await sendProjectFiles(client, projectId);
  if (!exercise) await preparePackages(client, { projectId, path, source });
  const datasets = await sendDatasets(client);
  const subject = await sendCanvas(client);
  const executionCount = getExecutionCount?.(client);
  const request = { source, path, execution_count: executionCount, subject, datasets, exercise };
  let output: readonly OutputItem[] = [];
  const closedFiles = new ClosedFiles();
  const onItem = (item: unknown) => {
    if (v.is(fileItemSchema, item)) return closedFiles.recordItem(item);
    if (v.is(inputItemSchema, item)) return requestInput(client, item.prompt);
    output = addOutputItem(output, item);
    updateExecution(execution, () => ({ output }));
    onOutput?.(output);
  };
  status.value = "running";
  const reply = await client
    .call("worker.run_program", [request], { onItem })
    .catch(handleWorkerError)
    .catch(async (cause: unknown) => {
      await saveFileChanges(client, closedFiles.getChanges());
      throw cause;
    });
  const { result, file_changes: fileChanges } = parseSandboxValue(replySchema, reply);
  batch(() => {
    updateExecution(execution, () => ({ result }));
    lastFinishedRun.value = { executionId: execution.id, client };
  });
  await saveFileChanges(client, fileChanges);
  return result;
}

async function prepareAndExecute(execution: Execution, options: RunOptions): Promise<void> {
  const client = await prepareSandbox();
  // Python cannot wait for a download. An exercise seldom needs MNIST, so it first runs without.
  if (options.exercise) await client.loadCourse();
  else await sendMnist(client);
  const result = await executeInSandbox(client, execution, options);
  if (result.traceback?.advice?.code !== "mnist_missing") return;
  status.value = "loading";
  const hasMnist = await sendMnist(client, { retries: true });
  if (!hasMnist || !options.exercise) return;
  updateExecution(execution, () => ({ output: [], result: undefined }));
  await executeInSandbox(client, execution, options);
}

/** Runs a script or a cell, and returns its execution, or `undefined` if another is running. */
export async function runSource(options: RunOptions): Promise<Execution | undefined> {
  if (status.value !== "idle") return undefined;
  const { programName, path, source } = options;
  const id = ++lastExecutionId;
  const execution: Execution = { id, programName, path, source, output: [], scores: {} };
  batch(() => {
    setMapEntry(executionsByName, programName, execution);
    lastFinishedRun.value = undefined;
    status.value = "loading";
  });
  await runExecutionAction(execution, () => prepareAndExecute(execution, options));
  batch(() => {
    currentInput.value = undefined;
    status.value = "idle";
  });
  return getExecution(programName);
}

/** Runs a starter in the default project, or an exercise in an empty directory. */
export function runProgram(program: ProgramRef): Promise<Execution | undefined> {
  const { name, chapter } = program;
  const exercise = chapter ? { chapter, name } : undefined;
  const projectId = exercise ? undefined : DEFAULT_PROJECT_ID;
  return runSource({
    programName: name,
    projectId,
    path: exercise && name.endsWith(".py") ? name : DEFAULT_PATH,
    source: getSource(program),
    exercise,
  });
}

export function stopProgram(): void {
  restartSandbox({ code: "stopped" });
}
