// A notebook: its toolbar and its cells.
import { keyed } from "lit/directives/keyed.js";
import { live } from "lit/directives/live.js";
import { repeat } from "lit/directives/repeat.js";
import { html, nothing, type TemplateResult } from "lit/html.js";
import { renderButton } from "../../../components/buttons.ts";
import { renderError, renderProgress } from "../../../components/feedback.ts";
import { getEventValue } from "../../../components/inputs.ts";
import { tCommon } from "../../../lib/i18n/translate.ts";
import { t } from "../messages/cells/index.ts";
import { isNotebookRunning, restartNotebook, stopCells } from "../state/cell_queue.ts";
import { runnerStatus } from "../state/kernel.ts";
import { NotebookDocument } from "../state/notebook_document.ts";
import type { CellType } from "../state/notebook_format.ts";
import { isWaitingForPackages } from "../state/packages.ts";
import { getProjectText, saveProjectText } from "../state/projects.ts";
import { sandboxDownloadProgress } from "../state/sandbox.ts";
// As text, because the bundler would merge a plain CSS import into the first screen's stylesheet.
import styles from "../styles/cells.css" with { type: "text" };
import { renderCell } from "./cell.ts";
import { handleModeKey, handleRunKey, runAllCells, runSelectedCell } from "./cell_commands.ts";
import { renderNotebookNetworks } from "./execution.ts";
import { renderSymbolKeys } from "./symbol_keys.ts";

const CELL_TYPES: readonly CellType[] = ["code", "markdown", "raw"];

const styleSheet = new CSSStyleSheet();
styleSheet.replaceSync(styles);
document.adoptedStyleSheets = [...document.adoptedStyleSheets, styleSheet];

/** A notebook retains its selection and its deleted cells while another file is on display. */
const notebooksByFile = new Map<string, NotebookDocument>();

function getNotebook(projectId: string, path: string): NotebookDocument {
  const key = `${projectId}/${path}`;
  const notebook =
    notebooksByFile.get(key) ??
    new NotebookDocument({
      projectId,
      path,
      getText: () => getProjectText(projectId, path),
      saveText: (text) => saveProjectText(projectId, path, text),
    });
  notebooksByFile.set(key, notebook);
  return notebook;
}

function renderRunControls(notebook: NotebookDocument): TemplateResult {
  const isRunning = isNotebookRunning(notebook);
  const isBusy = isRunning || runnerStatus.value !== "idle";
  return html`<div class="row compact" data-focus-group>
    <button
      type="button"
      class="primary"
      data-testid="code-run"
      data-state=${isRunning ? "running" : "idle"}
      ?disabled=${isBusy}
      @click=${() => runAllCells(notebook)}
    >${t("notebook.run_all")}</button>
    ${renderButton(t("cell.run"), () => runSelectedCell(notebook, "advance"), { testId: "cell-run", allowsRepeat: true })}
    ${renderButton(tCommon("stop"), stopCells, { testId: "code-stop", disabled: !isBusy })}
    ${renderButton(t("notebook.restart"), restartNotebook, { testId: "code-restart" })}
  </div>`;
}

function renderTypeSelect(notebook: NotebookDocument): TemplateResult {
  const selectedType = notebook.selectedCell?.cell_type;
  const renderOption = (type: CellType) =>
    html`<option value=${type} .selected=${live(type === selectedType)}>${t(`cell.type.${type}`)}</option>`;
  return html`<select
    aria-label=${t("cell.type")}
    data-testid="cell-type"
    @change=${(event: Event) => notebook.convertSelectedCell(getEventValue(event) as CellType)}
  >${CELL_TYPES.map(renderOption)}</select>`;
}

function renderCellControls(notebook: NotebookDocument): TemplateResult {
  const { selectedIndex: index, cells } = notebook;
  const renderIconButton = (
    icon: string,
    action: "add" | "edit" | "move_up" | "move_down" | "delete" | "undo_deletion",
    onClick: () => void,
    isEnabled: boolean,
  ) => html`<button
    type="button"
    class="icon"
    title=${t(`cell.${action}`)}
    aria-label=${t(`cell.${action}`)}
    data-testid="cell-${action.replace("_", "-")}"
    ?disabled=${!isEnabled}
    @click=${onClick}
  >${icon}</button>`;
  return html`<div class="row compact">
    ${renderIconButton("+", "add", () => notebook.insertCell("below", "code", "edit"), true)}
    ${renderIconButton("✎", "edit", () => notebook.focusCell(index, "edit"), cells.length > 0)}
    ${renderIconButton("↑", "move_up", () => notebook.moveSelectedCell(-1), index > 0)}
    ${renderIconButton("↓", "move_down", () => notebook.moveSelectedCell(1), index < cells.length - 1)}
    ${renderIconButton("✕", "delete", () => notebook.deleteSelectedCell(), cells.length > 0)}
    ${renderIconButton("↶", "undo_deletion", () => notebook.undoDeletion(), notebook.canUndoDeletion)}
    ${renderTypeSelect(notebook)}
  </div>`;
}

function renderCells(notebook: NotebookDocument): TemplateResult {
  const { cells, selectedIndex } = notebook;
  // `repeat` calls its callback on commit, when signals are not tracked, so this reads them first.
  const templates = cells.map((cell, index) =>
    renderCell(notebook, cell, index, index === selectedIndex),
  );
  const runKeyListener = {
    handleEvent: (event: KeyboardEvent) => handleRunKey(notebook, event),
    capture: true,
  };
  return html`<div @keydown=${runKeyListener}>
    <div @keydown=${(event: KeyboardEvent) => handleModeKey(notebook, event)}>
      ${repeat(
        cells,
        ({ id }) => id,
        (_, index) => templates[index],
      )}
    </div>
  </div>`;
}

export function renderNotebookView(projectId: string, path: string): unknown {
  const notebook = getNotebook(projectId, path);
  const { error, notebook: content } = notebook.content.value;
  if (error) return renderError(error);
  if (!content) return renderProgress(t("notebook.loading"));
  const isStarting =
    runnerStatus.value === "loading" && isNotebookRunning(notebook) && !isWaitingForPackages.value;
  return keyed(
    notebook,
    html`<div class="notebook stack" data-testid="notebook">
      <div class="notebook-toolbar">
        ${renderRunControls(notebook)}
        ${renderCellControls(notebook)}
        ${renderSymbolKeys(".cell.selected dl-editor")}
        ${isStarting ? renderProgress(tCommon("starting"), sandboxDownloadProgress.value) : nothing}
      </div>
      ${renderCells(notebook)}
      ${renderNotebookNetworks(projectId, path)}
      <p class="note keys-note">${t("notebook.shortcuts")}</p>
    </div>`,
  );
}
