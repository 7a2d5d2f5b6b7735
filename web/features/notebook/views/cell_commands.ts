// Jupyter's keyboard shortcuts, and the commands that they share with the toolbar.
import { runCells } from "../state/cell_queue.ts";
import type { NotebookDocument } from "../state/notebook_document.ts";
import type { OutputItem } from "../state/output.ts";
import { createCostFigure } from "./cost_figure.ts";
import { renderFigureToPng } from "./plot.ts";

/** The longest interval between the two presses of D D. */
const KEY_SEQUENCE_TIMEOUT_MS = 1000;

let firstDeleteKeyTime = Number.NEGATIVE_INFINITY;

function encodeFigure(item: OutputItem): Promise<Blob> | undefined {
  if (item.kind === "cost_chart") return renderFigureToPng(createCostFigure(item));
  return item.kind === "figure" ? renderFigureToPng(item) : undefined;
}

export function runAllCells(notebook: NotebookDocument): void {
  runCells(notebook, notebook.cells, encodeFigure);
}

/** Runs the selected cell, and then stays on it, advances to the next one or inserts one. */
export function runSelectedCell(
  notebook: NotebookDocument,
  then: "stay" | "advance" | "insert",
): void {
  const { selectedCell: cell, selectedIndex: index } = notebook;
  if (!cell) return;
  runCells(notebook, [cell], encodeFigure);
  if (then === "stay") notebook.focusCell(index, "command");
  else if (then === "advance" && notebook.cells[index + 1])
    notebook.focusCell(index + 1, "command");
  else notebook.insertCell("below", "code", "edit");
}

/** Returns whether `key` is a shortcut of command mode. */
function runCommandKey(notebook: NotebookDocument, key: string): boolean {
  const index = notebook.selectedIndex;
  const selectPrevious = () => notebook.focusCell(index - 1, "command");
  const selectNext = () => notebook.focusCell(index + 1, "command");
  const commands: Record<string, (() => void) | undefined> = {
    enter: () => notebook.focusCell(index, "edit"),
    arrowup: selectPrevious,
    k: selectPrevious,
    arrowdown: selectNext,
    j: selectNext,
    a: () => notebook.insertCell("above", "code", "command"),
    b: () => notebook.insertCell("below", "code", "command"),
    m: () => notebook.convertSelectedCell("markdown"),
    y: () => notebook.convertSelectedCell("code"),
    r: () => notebook.convertSelectedCell("raw"),
    z: () => notebook.undoDeletion(),
  };
  commands[key]?.();
  return key in commands;
}

/** Handles the shortcuts that run a cell. It captures, so that the editor inserts no line break. */
export function handleRunKey(notebook: NotebookDocument, event: KeyboardEvent): void {
  const { key, shiftKey, altKey, ctrlKey, metaKey, isComposing } = event;
  if (key !== "Enter" || isComposing || !(shiftKey || altKey || ctrlKey || metaKey)) return;
  if ((event.target as Element).closest("input, a")) return;
  event.preventDefault();
  event.stopPropagation();
  runSelectedCell(notebook, altKey ? "insert" : shiftKey ? "advance" : "stay");
}

/** Handles the other shortcuts, after the editor has had the event. */
export function handleModeKey(notebook: NotebookDocument, event: KeyboardEvent): void {
  const target = event.target as Element;
  if (event.defaultPrevented || event.isComposing || target.closest("input")) return;
  if (event.altKey || event.ctrlKey || event.metaKey) return;
  if (event.key === "Escape") notebook.focusCell(notebook.selectedIndex, "command");
  if (!target.matches(".cell")) return;
  const key = event.key.toLowerCase();
  const isDeleteKey = key === "d" && !event.repeat;
  const deletes = isDeleteKey && event.timeStamp - firstDeleteKeyTime < KEY_SEQUENCE_TIMEOUT_MS;
  firstDeleteKeyTime = isDeleteKey && !deletes ? event.timeStamp : Number.NEGATIVE_INFINITY;
  if (deletes) notebook.deleteSelectedCell();
  if (isDeleteKey || runCommandKey(notebook, key)) event.preventDefault();
}
