// Loads what the Code view needs when it is opened.
import { computed, effect, type ReadonlySignal, signal, untracked } from "@preact/signals-core";
import { memoizeAsync } from "../../../lib/async.ts";
import { type ErrorInfo, toErrorInfo } from "../../../lib/errors.ts";
import { currentView } from "../../../lib/router.ts";
import { loadStorage } from "../../../lib/storage/index.ts";
import { callWithExamples } from "../../../lib/worker/main_worker.ts";
import { getSource } from "./programs.ts";
import { selectedProgram, setBuiltinPrograms } from "./projects.ts";
import { getExecution } from "./runner.ts";
import { preloadSandbox } from "./sandbox.ts";

const loadError = signal<ErrorInfo | undefined>(undefined);
/** Why the list of programs could not be loaded. Opening the view again retries. */
export const programListError: ReadonlySignal<ErrorInfo | undefined> = loadError;

/** Whether the selected program reads the canvas, or has defined a network that could. */
export const isCanvasUsedByProgram = computed(() => {
  const program = selectedProgram.value;
  const hasNetwork = Boolean(getExecution(program.name)?.result?.networks.length);
  return hasNetwork || getSource(program).includes("canvas");
});

const loadProgramList = memoizeAsync(async () => {
  await loadStorage();
  setBuiltinPrograms(await callWithExamples("notebook.reference.get_builtin_programs", []));
});

function prepareCodeView(): void {
  preloadSandbox();
  loadError.value = undefined;
  loadProgramList().catch((error: unknown) => {
    loadError.value = toErrorInfo(error);
  });
}

effect(() => {
  if (currentView.value === "code") untracked(prepareCodeView);
});
