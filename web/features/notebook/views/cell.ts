// One cell of a notebook, with its output.
import { Directive, type DirectiveParameters, directive, type ElementPart } from "lit/directive.js";
import { guard } from "lit/directives/guard.js";
import { html, noChange, nothing, type TemplateResult } from "lit/html.js";
import { scrollIntoView } from "../../../components/scroll_into_view.ts";
import { renderScrollArea } from "../../../components/table.ts";
import { language } from "../../../lib/i18n/language.ts";
import { t } from "../messages/cells/index.ts";
import { getCellState, getLiveOutput } from "../state/cell_queue.ts";
import type { FocusRequest, NotebookDocument } from "../state/notebook_document.ts";
import { type Cell, joinLines, type SavedOutput } from "../state/notebook_format.ts";
import type { OutputItem } from "../state/output.ts";
import { completions } from "../state/sandbox.ts";
import { getMimeBundle, toOutputItem } from "../state/saved_outputs.ts";
import { runSelectedCell } from "./cell_commands.ts";
import { createImageResolver } from "./cell_images.ts";
import type { EditorConfig } from "./editor.ts";
import { renderInputPrompt } from "./input_prompt.ts";
import { createMarkdownElement } from "./markdown.ts";
import { renderMimeBundle } from "./mime_bundle.ts";
import { renderOutput } from "./output.ts";

const servedFocusRequests = new WeakSet<FocusRequest>();

/** Serves a request once, after the render that may create or move the cell has been committed. */
class FocusDirective extends Directive {
  render(_request: FocusRequest | undefined): void {}

  update({ element }: ElementPart, [request]: DirectiveParameters<this>): unknown {
    if (!request || servedFocusRequests.has(request)) return noChange;
    servedFocusRequests.add(request);
    queueMicrotask(() => {
      const editor = element.querySelector<HTMLElement>("dl-editor");
      if (request.mode === "edit") editor?.focus();
      else {
        (element as HTMLElement).focus({ preventScroll: true });
        element.scrollIntoView({ block: "nearest" });
      }
    });
    return noChange;
  }
}
const focusOnRequest = directive(FocusDirective);

function renderEditor(notebook: NotebookDocument, cell: Cell, index: number): TemplateResult {
  const config: EditorConfig = {
    documentKey: cell.cell_type,
    source: joinLines(cell.source),
    ariaLabel: t("cell.source"),
    getCompletions: () => completions.peek(),
    onEdit: (source) => notebook.setSource(cell.id, source),
    onRun: () => runSelectedCell(notebook, "stay"),
    cell: {
      isPython: cell.cell_type === "code",
      onLeave: (offset) => {
        const neighbor = notebook.cells[index + offset];
        if (!neighbor) return;
        notebook.focusCell(index + offset, notebook.isRendered(neighbor) ? "command" : "edit");
      },
    },
  };
  return html`<dl-editor data-testid="editor" .config=${config}></dl-editor>`;
}

function renderMarkdown(notebook: NotebookDocument, cell: Cell, index: number): TemplateResult {
  const { projectId, path } = notebook.file;
  const source = joinLines(cell.source);
  const content = guard([source, cell.attachments, language.value], () =>
    source.trim()
      ? createMarkdownElement(source, createImageResolver(projectId, path, cell))
      : html`<p class="note">${t("cell.empty_markdown")}</p>`,
  );
  return html`<div class="cell-markdown" @dblclick=${() => notebook.focusCell(index, "edit")}>
    ${content}
  </div>`;
}

function renderSavedOutput(output: SavedOutput): unknown {
  return guard([output, language.value], () => {
    const item = toOutputItem(output);
    return item ? renderOutput([item]) : renderMimeBundle(getMimeBundle(output));
  });
}

function renderLiveItem(item: OutputItem): unknown {
  // "Run all" may stop at a cell that is far from the viewport.
  if (item.kind === "error")
    return html`<div ${scrollIntoView(item)}>${renderOutput([item])}</div>`;
  if (item.kind !== "result") return renderOutput([item]);
  return guard([item, language.value], () => renderMimeBundle(item.data));
}

function renderCellOutput(notebook: NotebookDocument, cell: Cell, index: number): unknown {
  const content =
    getLiveOutput(notebook, cell)?.map(renderLiveItem) ?? cell.outputs?.map(renderSavedOutput);
  if (!content?.length) return nothing;
  return renderScrollArea(t("cell.output", { number: index + 1 }), content, "cell-output");
}

export function renderCell(
  notebook: NotebookDocument,
  cell: Cell,
  index: number,
  isSelected: boolean,
): TemplateResult {
  const state = getCellState(notebook, cell.id);
  const prompt = `[${state === "idle" ? (cell.execution_count ?? " ") : "*"}]`;
  const { focusRequest } = notebook;
  const renderSource = notebook.isRendered(cell) ? renderMarkdown : renderEditor;
  return html`<div
    class="cell ${isSelected ? "selected" : ""}"
    role="group"
    tabindex=${isSelected ? 0 : -1}
    aria-label=${t("cell.label", { number: index + 1 })}
    data-testid="cell"
    data-type=${cell.cell_type}
    data-state=${state}
    @focusin=${() => notebook.selectCell(cell.id)}
    ${focusOnRequest(focusRequest?.cellId === cell.id ? focusRequest : undefined)}
  >
    <span class="cell-prompt">${cell.cell_type === "code" ? prompt : nothing}</span>
    <div class="cell-body">
      ${renderSource(notebook, cell, index)}
      ${renderCellOutput(notebook, cell, index)}
      ${state === "running" ? renderInputPrompt() : nothing}
    </div>
  </div>`;
}
