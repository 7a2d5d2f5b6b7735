// The <dl-editor> element. With CodeMirror it forms a chunk that is loaded on first use.
import { autocompletion, closeBrackets, closeBracketsKeymap } from "@codemirror/autocomplete";
import { indentWithTab } from "@codemirror/commands";
import { python, pythonLanguage } from "@codemirror/lang-python";
import {
  bracketMatching,
  HighlightStyle,
  indentOnInput,
  indentUnit,
  syntaxHighlighting,
} from "@codemirror/language";
import { EditorState, type Extension, StateEffect, StateField } from "@codemirror/state";
import { Decoration, keymap, showPanel } from "@codemirror/view";
import { tags } from "@lezer/highlight";
import { basicSetup, EditorView, minimalSetup } from "codemirror";
import type { Completions } from "../state/sandbox.ts";
import { createCompletionSource, describeOpenCall } from "./completion.ts";

export interface CellEditorConfig {
  isPython: boolean;
  /** Called when an arrow key would move the cursor beyond the first or the last line. */
  onLeave: (offset: -1 | 1) => void;
}

export interface EditorConfig {
  /** A different key starts a new undo history, so that Undo never restores another program. */
  documentKey: string;
  source: string;
  ariaLabel: string;
  /** The line to highlight, from 1. */
  errorLine?: number;
  getCompletions: () => Completions | undefined;
  /** Receives the user's edits. Without it the editor is read-only. */
  onEdit?: (source: string) => void;
  onRun: () => void;
  /** Makes it a notebook cell's editor, which is as tall as its text and has no gutter. */
  cell?: CellEditorConfig;
}

const highlightStyle = HighlightStyle.define([
  { tag: tags.keyword, color: "var(--code-keyword)" },
  { tag: [tags.string, tags.number, tags.bool], color: "var(--code-literal)" },
  { tag: tags.comment, color: "var(--muted)", fontStyle: "italic" },
]);

const theme = EditorView.theme({
  ".cm-errorLine": {
    background: "var(--warning-background)",
    boxShadow: "inset 3px 0 var(--negative)",
  },
  ".cm-signature": {
    padding: "2px 8px",
    fontSize: "0.75rem",
    whiteSpace: "nowrap",
    overflow: "hidden",
    minHeight: "1.4rem",
  },
  ".cm-scroller": { fontFamily: "var(--mono)" },
  ".cm-gutters": { background: "none", color: "var(--muted)", border: "none" },
  ".cm-activeLine, .cm-activeLineGutter": { background: "#8881" },
  ".cm-cursor": { borderColor: "var(--text)" },
  "&.cm-focused .cm-scroller .cm-selectionLayer .cm-selectionBackground, .cm-selectionBackground": {
    background: "var(--accent-background)",
  },
  ".cm-tooltip, .cm-panels": { background: "var(--card)", color: "var(--text)" },
});

const scriptTheme = EditorView.theme({
  "&": { maxHeight: "60dvh", fontSize: "0.875rem" },
  ".cm-scroller": { minHeight: "max(14rem, 45dvh)" },
});

/** Its value is the offset at which the line starts, or `undefined` to remove the highlight. */
const setErrorOffset = StateEffect.define<number | undefined>();
const errorLineField = StateField.define({
  create: () => Decoration.none,
  update(decorations, { effects, docChanged }) {
    const effect = effects.find((candidate) => candidate.is(setErrorOffset));
    if (!effect) return docChanged ? Decoration.none : decorations;
    if (effect.value === undefined) return Decoration.none;
    return Decoration.set(Decoration.line({ class: "cm-errorLine" }).range(effect.value));
  },
  provide: (field) => EditorView.decorations.from(field),
});

function createSignaturePanel(getCompletions: EditorConfig["getCompletions"]): Extension {
  const dom = document.createElement("div");
  dom.className = "cm-signature";
  return showPanel.of(() => ({
    dom,
    update({ state }) {
      const cursor = state.selection.main.head;
      const lineBeforeCursor = state.sliceDoc(state.doc.lineAt(cursor).from, cursor);
      dom.textContent = describeOpenCall(getCompletions(), lineBeforeCursor);
    },
  }));
}

function createCellSetup(onLeave: CellEditorConfig["onLeave"]): Extension {
  const leaveAtBoundary = (view: EditorView, offset: -1 | 1) => {
    const { main } = view.state.selection;
    const isForward = offset > 0;
    const rowBoundary = view.moveToLineBoundary(main, isForward).head;
    if (!main.empty || rowBoundary !== (isForward ? view.state.doc.length : 0)) return false;
    onLeave(offset);
    return true;
  };
  return [
    keymap.of([
      { key: "ArrowUp", run: (view) => leaveAtBoundary(view, -1) },
      { key: "ArrowDown", run: (view) => leaveAtBoundary(view, 1) },
      ...closeBracketsKeymap,
    ]),
    minimalSetup,
    autocompletion(),
    bracketMatching(),
    closeBrackets(),
    indentOnInput(),
  ];
}

/** A cell shows plain text until it nears the viewport, so that a long notebook opens quickly. */
const cellObserver = new IntersectionObserver(
  (entries) => {
    for (const { isIntersecting, target } of entries) {
      if (isIntersecting) (target as EditorElement).ensureView();
    }
  },
  { rootMargin: "300px" },
);

export class EditorElement extends HTMLElement {
  #view: EditorView | undefined;
  #config: EditorConfig | undefined;
  /** Whether the document is being changed to match `config`, which is not a user's edit. */
  #isApplyingConfig = false;

  set config(config: EditorConfig) {
    const previous = this.#config;
    this.#config = config;
    if (this.#view) this.#applyConfig(this.#view, config, previous);
    else if (!config.cell) this.ensureView();
    else if (config.source !== previous?.source) this.textContent = config.source;
  }

  connectedCallback(): void {
    if (!this.#view) cellObserver.observe(this);
  }

  disconnectedCallback(): void {
    cellObserver.unobserve(this);
  }

  /** Returns the CodeMirror view, which the first call creates. */
  ensureView(): EditorView {
    if (this.#view) return this.#view;
    cellObserver.unobserve(this);
    this.replaceChildren();
    this.#view = new EditorView({ parent: this, root: document });
    if (this.#config) this.#applyConfig(this.#view, this.#config);
    return this.#view;
  }

  override focus(): void {
    const view = this.ensureView();
    view.focus();
    view.dispatch({ scrollIntoView: true });
  }

  /** Replaces the selection with `text`, unless the editor is read-only. */
  insertText(text: string): void {
    const view = this.ensureView();
    if (view.state.readOnly) return;
    view.dispatch(view.state.replaceSelection(text), { userEvent: "input.type" });
    this.focus();
  }

  #applyConfig(view: EditorView, config: EditorConfig, previous?: EditorConfig): void {
    const isNewDocument =
      config.documentKey !== previous?.documentKey || config.ariaLabel !== previous.ariaLabel;
    if (isNewDocument) {
      const extensions = this.#createExtensions(config);
      view.setState(EditorState.create({ doc: config.source, extensions }));
    } else if (config.source.replace(/\r\n?/g, "\n") !== view.state.doc.toString()) {
      this.#isApplyingConfig = true;
      view.dispatch({ changes: { from: 0, to: view.state.doc.length, insert: config.source } });
      this.#isApplyingConfig = false;
    }
    if (config.errorLine !== (isNewDocument ? undefined : previous.errorLine)) {
      highlightErrorLine(view, config.errorLine);
    }
  }

  /** The handlers read `#config` when they run, since it is replaced on every render. */
  #createExtensions({ ariaLabel, getCompletions, onEdit, cell }: EditorConfig): Extension[] {
    const runProgram = () => {
      this.#config?.onRun();
      return true;
    };
    const pythonExtensions = [
      python(),
      pythonLanguage.data.of({ autocomplete: createCompletionSource(getCompletions) }),
    ];
    return [
      keymap.of([{ key: "Mod-Enter", run: runProgram }, indentWithTab]),
      cell
        ? createCellSetup((offset) => this.#config?.cell?.onLeave(offset))
        : [basicSetup, createSignaturePanel(getCompletions), scriptTheme],
      !cell || cell.isPython ? pythonExtensions : [],
      errorLineField,
      EditorState.readOnly.of(!onEdit),
      indentUnit.of("    "),
      syntaxHighlighting(highlightStyle),
      theme,
      EditorView.lineWrapping,
      EditorView.contentAttributes.of({ "aria-label": ariaLabel, tabindex: "0" }),
      EditorView.updateListener.of(({ docChanged, state }) => {
        if (docChanged && !this.#isApplyingConfig) this.#config?.onEdit?.(state.doc.toString());
      }),
    ];
  }
}
customElements.define("dl-editor", EditorElement);

/** Highlights `line` and scrolls to it. An unset or nonexistent line clears the highlight. */
function highlightErrorLine(view: EditorView, line: number | undefined): void {
  const { doc } = view.state;
  const offset = line && line <= doc.lines ? doc.line(line).from : undefined;
  const scrollEffects = offset === undefined ? [] : [EditorView.scrollIntoView(offset)];
  view.dispatch({ effects: [setErrorOffset.of(offset), ...scrollEffects] });
}
