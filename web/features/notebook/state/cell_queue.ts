// Runs cells in order, and saves their outputs. All notebooks share the queue, as they do the kernel.
import { batch, signal } from "@preact/signals-core";
import { runAction } from "../../../lib/notices.ts";
import { restartKernel, runCell, stopProgram } from "./kernel.ts";
import type { NotebookDocument } from "./notebook_document.ts";
import { type Cell, joinLines, type SavedOutput } from "./notebook_format.ts";
import type { OutputItem } from "./output.ts";
import { createDisplayData, toSavedOutput } from "./saved_outputs.ts";

/** How often the text that a running cell has printed is saved. */
const OUTPUT_SAVE_INTERVAL_MS = 2000;

/** Draws an item as a PNG. It returns `undefined` if the item is not a figure. */
export type FigureEncoder = (item: OutputItem) => Promise<Blob> | undefined;

interface QueuedCell {
  notebook: NotebookDocument;
  cellId: string;
  source: string;
  encodeFigure: FigureEncoder;
}

/** Its first entry is running. */
const queue = signal<readonly QueuedCell[]>([]);
const runningOutput = signal<readonly OutputItem[]>([]);
/** The items behind the outputs that this tab saved. They retain translatable notes and hints. */
const itemsByOutputs = new WeakMap<readonly SavedOutput[], readonly OutputItem[]>();

export function isNotebookRunning(notebook: NotebookDocument): boolean {
  return queue.value.some((entry) => entry.notebook === notebook);
}

export function getCellState(
  notebook: NotebookDocument,
  cellId: string,
): "idle" | "queued" | "running" {
  const index = queue.value.findIndex(
    (entry) => entry.notebook === notebook && entry.cellId === cellId,
  );
  return index < 0 ? "idle" : index ? "queued" : "running";
}

/** Returns the output of a cell that is running or that this tab has run. */
export function getLiveOutput(
  notebook: NotebookDocument,
  cell: Cell,
): readonly OutputItem[] | undefined {
  if (getCellState(notebook, cell.id) === "running") return runningOutput.value;
  return cell.outputs ? itemsByOutputs.get(cell.outputs) : undefined;
}

function saveOutputs(
  { notebook, cellId }: QueuedCell,
  executionCount: number | null,
  figures: readonly (SavedOutput | undefined)[] = [],
): void {
  const items = runningOutput.peek();
  const outputs = items.flatMap(
    (item, index) => figures[index] ?? toSavedOutput(item, executionCount) ?? [],
  );
  itemsByOutputs.set(outputs, items);
  notebook.updateCell(cellId, (cell) =>
    cell.cell_type === "code" ? { ...cell, execution_count: executionCount, outputs } : cell,
  );
}

async function createFigureOutput(png: Promise<Blob> | undefined) {
  if (!png) return undefined;
  const bytes = new Uint8Array(await (await png).arrayBuffer());
  return createDisplayData({ "image/png": bytes.toBase64(), "text/plain": "<Figure>" });
}

/** @returns Whether the cell succeeded. */
async function executeCell(entry: QueuedCell): Promise<boolean> {
  const { notebook, cellId, source, encodeFigure } = entry;
  if (!notebook.cells.some(({ id }) => id === cellId)) return true;
  if (!source.trim()) {
    saveOutputs(entry, null);
    return true;
  }
  let saveTimer: ReturnType<typeof setTimeout> | undefined;
  const onOutput = (items: readonly OutputItem[]) => {
    runningOutput.value = items;
    saveTimer ??= setTimeout(() => {
      saveTimer = undefined;
      saveOutputs(entry, null);
    }, OUTPUT_SAVE_INTERVAL_MS);
  };
  const { projectId, path } = notebook.file;
  const { executionCount = null, failed } = await runCell({ projectId, path, source, onOutput });
  clearTimeout(saveTimer);
  let figures: (SavedOutput | undefined)[] = [];
  try {
    const items = runningOutput.peek();
    figures = await Promise.all(items.map((item) => createFigureOutput(encodeFigure(item))));
  } finally {
    saveOutputs(entry, executionCount, figures);
  }
  return !failed;
}

/** An error cancels the cells that are still queued, as in Jupyter. */
async function processQueue(): Promise<void> {
  while (queue.peek().length) {
    let succeeded = false;
    try {
      succeeded = await executeCell(queue.peek()[0]);
    } finally {
      batch(() => {
        queue.value = succeeded ? queue.peek().slice(1) : [];
        runningOutput.value = [];
      });
    }
  }
}

/** Renders the Markdown cells among `cells`, and queues the code cells with their current source. */
export function runCells(
  notebook: NotebookDocument,
  cells: readonly Cell[],
  encodeFigure: FigureEncoder,
): void {
  const wasIdle = !queue.peek().length;
  const entries = cells
    .filter((cell) => cell.cell_type === "code")
    .map(({ id, source }) => ({ notebook, cellId: id, source: joinLines(source), encodeFigure }));
  batch(() => {
    for (const { id } of cells) notebook.setRendered(id, true);
    queue.value = [...queue.peek(), ...entries];
  });
  if (wasIdle) runAction(processQueue);
}

function cancelQueuedCells(): void {
  queue.value = queue.peek().slice(0, 1);
}

export function stopCells(): void {
  cancelQueuedCells();
  stopProgram();
}

export function restartNotebook(): void {
  cancelQueuedCells();
  restartKernel();
}
