// A program's editor and its controls. The Code view and the course's exercises share them.
import { signal } from "@preact/signals-core";
import { html, nothing, type TemplateResult } from "lit/html.js";
import { renderButton } from "../../../components/buttons.ts";
import { renderError, renderProgress } from "../../../components/feedback.ts";
import { renderSelect } from "../../../components/inputs.ts";
import { formatDateTime } from "../../../lib/i18n/format.ts";
import { tCommon } from "../../../lib/i18n/translate.ts";
import { createModuleLoader } from "../../../lib/lazy_import.ts";
import { createQuery } from "../../../lib/query.ts";
import { t } from "../messages/index.ts";
import {
  editSource,
  getSource,
  listOtherVersions,
  type ProgramRef,
  replaceSource,
} from "../state/programs.ts";
import { getExecution, runnerStatus, stopProgram } from "../state/runner.ts";
import { completions } from "../state/sandbox.ts";
import type { EditorConfig } from "./editor.ts";
import { renderSymbolKeys } from "./symbol_keys.ts";

/** Characters of a line that the list of versions quotes. */
const MAX_EXCERPT_LENGTH = 30;

const editorRetryCount = signal(0);
const editorModule = createQuery({
  getRequest: () => editorRetryCount.value,
  fetchData: createModuleLoader("editor", () => import("./editor.ts")),
});

function retryEditorImport(): void {
  editorRetryCount.value += 1;
}

/** Returns `renderContent()` once the editor's chunk has loaded, and its status until then. */
export function renderWithEditor(renderContent: () => unknown): unknown {
  const { data, error, request } = editorModule.value;
  if (data) return renderContent();
  if (!error || request !== editorRetryCount.value) return renderProgress(t("editor.loading"));
  return html`${renderError(error)}
    <div class="row">
      ${renderButton(t("editor.retry"), retryEditorImport, { testId: "editor-retry" })}
    </div>`;
}

/** Use it inside `renderWithEditor`. */
export function renderProgramEditor(
  program: ProgramRef,
  onRun: () => unknown,
  { isReadOnly = false } = {},
): TemplateResult {
  const source = getSource(program);
  const execution = getExecution(program.name);
  const config: EditorConfig = {
    documentKey: program.name,
    source,
    ariaLabel: t("editor.label"),
    errorLine: execution?.source === source ? execution.result?.traceback?.line : undefined,
    getCompletions: () => completions.peek(),
    onEdit: isReadOnly ? undefined : (edited) => editSource(program, edited),
    onRun,
  };
  return html`${isReadOnly ? nothing : renderSymbolKeys("dl-editor")}
    <dl-editor data-testid="editor" .config=${config}></dl-editor>
    <p class="note keys-note">${t("editor.shortcuts")}</p>`;
}

/** Renders a button with `label` that calls `onRun`, and Stop. */
export function renderRunButtons(label: string, onRun: () => unknown): TemplateResult[] {
  const isIdle = runnerStatus.value === "idle";
  return [
    renderButton(label, onRun, {
      testId: "code-run",
      className: "primary",
      disabled: !isIdle,
      state: isIdle ? "idle" : "running",
    }),
    renderButton(tCommon("stop"), stopProgram, { testId: "code-stop", disabled: isIdle }),
  ];
}

/** Returns the start of the first line of `source` that is not among `currentLines`. */
function findDistinctExcerpt(source: string, currentLines: ReadonlySet<string>): string {
  const line = source.split("\n").find((text) => text.trim() && !currentLines.has(text));
  return (line ?? "").trim().slice(0, MAX_EXCERPT_LENGTH);
}

/** Renders a list of the program's other versions, if it has any. */
export function renderVersionSelect(program: ProgramRef): TemplateResult | typeof nothing {
  const versions = listOtherVersions(program);
  if (!versions.length) return nothing;
  const currentLines = new Set(getSource(program).split("\n"));
  const versionLabels = versions.map(({ source, updated }) =>
    t("versions.other", {
      date: formatDateTime(updated),
      excerpt: findDistinctExcerpt(source, currentLines),
    }),
  );
  const options = [t("versions.current"), ...versionLabels].map((label, index) => ({
    value: String(index),
    label,
  }));
  const selectVersion = (value: string) => {
    if (value !== "0") replaceSource(program, versions[Number(value) - 1].source);
  };
  return renderSelect(t("versions.label"), "0", options, selectVersion, {
    testId: "code-versions",
    className: "inline",
  });
}
