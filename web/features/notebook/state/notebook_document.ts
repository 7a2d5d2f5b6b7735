// An open notebook: its cells, the selection, and the editing actions.
import { batch, computed, signal } from "@preact/signals-core";
import { type ErrorInfo, toErrorInfo } from "../../../lib/errors.ts";
import {
  type Cell,
  type CellType,
  convertCell,
  createCell,
  joinLines,
  type Notebook,
  parseNotebook,
  serializeNotebook,
  splitLines,
} from "./notebook_format.ts";

export interface NotebookFile {
  projectId: string;
  path: string;
  /** Reactive. It returns `undefined` while the file is loading, and after it is deleted. */
  getText: () => string | undefined;
  saveText: (text: string) => void;
}

/** In command mode the cell has the focus, and in edit mode its editor. */
export type FocusMode = "command" | "edit";

export interface FocusRequest {
  cellId: string;
  mode: FocusMode;
}

/** The file's text is the only copy of the content: each action saves it, and `cells` follows. */
export class NotebookDocument {
  readonly file: NotebookFile;
  /** The last saved notebook, which need not be parsed again and retains its cells' identity. */
  #lastSaved: { text: string; notebook: Notebook } | undefined;
  readonly #selectedId = signal<string | undefined>(undefined);
  readonly #focusRequest = signal<FocusRequest | undefined>(undefined);
  readonly #deletions = signal<readonly { cell: Cell; index: number }[]>([]);
  /** The Markdown cells that show their source. */
  readonly #unrenderedIds = signal<ReadonlySet<string>>(new Set());
  readonly #text = computed(() => this.file.getText());

  /** Empty while the file is loading. */
  readonly content = computed((): { notebook?: Notebook; error?: ErrorInfo } => {
    const text = this.#text.value;
    if (text === undefined) return {};
    if (text === this.#lastSaved?.text) return { notebook: this.#lastSaved.notebook };
    try {
      return { notebook: parseNotebook(text, this.file.path) };
    } catch (error) {
      return { error: toErrorInfo(error) };
    }
  });

  constructor(file: NotebookFile) {
    this.file = file;
  }

  get cells(): readonly Cell[] {
    return this.content.value.notebook?.cells ?? [];
  }

  get selectedIndex(): number {
    return Math.max(0, this.#findIndex(this.#selectedId.value));
  }

  get selectedCell(): Cell | undefined {
    return this.cells[this.selectedIndex];
  }

  get focusRequest(): FocusRequest | undefined {
    return this.#focusRequest.value;
  }

  get canUndoDeletion(): boolean {
    return this.#deletions.value.length > 0;
  }

  isRendered(cell: Cell): boolean {
    return cell.cell_type === "markdown" && !this.#unrenderedIds.value.has(cell.id);
  }

  /** Switches a Markdown cell between its rendered form and its source. */
  setRendered(cellId: string, isRendered: boolean): void {
    const ids = new Set(this.#unrenderedIds.value);
    if (isRendered) ids.delete(cellId);
    else ids.add(cellId);
    this.#unrenderedIds.value = ids;
  }

  selectCell(cellId: string): void {
    this.#selectedId.value = cellId;
  }

  /** Selects and focuses the cell at `index`, if there is one. */
  focusCell(index: number, mode: FocusMode): void {
    const cell = this.cells[index];
    if (!cell) return;
    batch(() => {
      this.selectCell(cell.id);
      if (mode === "edit") this.setRendered(cell.id, false);
      this.#focusRequest.value = { cellId: cell.id, mode };
    });
  }

  /** Does nothing if the cell has been deleted. */
  updateCell(cellId: string, update: (cell: Cell) => Cell): void {
    const index = this.#findIndex(cellId);
    if (index < 0) return;
    const cell = update(this.cells[index]);
    if (cell !== this.cells[index]) this.#saveCells(this.cells.with(index, cell));
  }

  setSource(cellId: string, source: string): void {
    this.updateCell(cellId, (cell) =>
      source === joinLines(cell.source) ? cell : { ...cell, source: splitLines(source) },
    );
  }

  insertCell(position: "above" | "below", cellType: CellType, mode: FocusMode): void {
    const index = this.selectedIndex + (position === "below" ? 1 : 0);
    this.#insertAt(index, createCell(cellType), mode);
  }

  deleteSelectedCell(): void {
    const { selectedCell: cell, selectedIndex: index } = this;
    if (!cell) return;
    const remainingCells = this.cells.toSpliced(index, 1);
    batch(() => {
      // One cell always remains, to hold the focus for the shortcut that undoes the deletion.
      this.#saveCells(remainingCells.length ? remainingCells : [createCell("code")]);
      this.#deletions.value = [...this.#deletions.value, { cell, index }];
      this.focusCell(Math.min(index, this.cells.length - 1), "command");
    });
  }

  undoDeletion(): void {
    const deletion = this.#deletions.value.at(-1);
    if (!deletion) return;
    const { cell, index } = deletion;
    // A version of the file from another tab may contain the id.
    const id = this.#findIndex(cell.id) < 0 ? cell.id : createCell("code").id;
    batch(() => {
      this.#insertAt(index, { ...cell, id }, "command");
      this.#deletions.value = this.#deletions.value.slice(0, -1);
    });
  }

  moveSelectedCell(offset: -1 | 1): void {
    const { cells, selectedIndex: index } = this;
    const neighbor = cells[index + offset];
    if (!neighbor) return;
    batch(() => {
      this.#saveCells(cells.with(index, neighbor).with(index + offset, cells[index]));
      this.focusCell(index + offset, "command");
    });
  }

  convertSelectedCell(cellType: CellType): void {
    const cell = this.selectedCell;
    if (!cell || cell.cell_type === cellType) return;
    batch(() => {
      this.updateCell(cell.id, () => convertCell(cell, cellType));
      this.setRendered(cell.id, false);
    });
  }

  #findIndex(cellId: string | undefined): number {
    return this.cells.findIndex((cell) => cell.id === cellId);
  }

  #insertAt(index: number, cell: Cell, mode: FocusMode): void {
    batch(() => {
      this.#saveCells(this.cells.toSpliced(index, 0, cell));
      this.focusCell(this.#findIndex(cell.id), mode);
    });
  }

  /** A file that could not be parsed is never overwritten. */
  #saveCells(cells: readonly Cell[]): void {
    const previous = this.content.value.notebook;
    if (!previous) return;
    const notebook = { ...previous, cells };
    this.#lastSaved = { notebook, text: serializeNotebook(notebook) };
    this.file.saveText(this.#lastSaved.text);
  }
}
