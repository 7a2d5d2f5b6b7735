// The selected file: its controls, and by its type an editor, a notebook or only its size.
import { computed } from "@preact/signals-core";
import { guard } from "lit/directives/guard.js";
import { html, nothing, type TemplateResult } from "lit/html.js";
import { renderButton, renderDeleteButton } from "../../../components/buttons.ts";
import { renderError, renderProgress } from "../../../components/feedback.ts";
import { getEventValue, renderSelect } from "../../../components/inputs.ts";
import { downloadFile, downloadNamedFile } from "../../../lib/files.ts";
import { formatFileSize } from "../../../lib/i18n/format.ts";
import { language } from "../../../lib/i18n/language.ts";
import { tCommon } from "../../../lib/i18n/translate.ts";
import { runAction } from "../../../lib/notices.ts";
import { t } from "../messages/projects/index.ts";
import {
  getBaseName,
  getProgramName,
  isNotebookPath,
  isProgramPath,
  isScriptPath,
} from "../state/file_names.ts";
import { runScript } from "../state/kernel.ts";
import { getSource, type ProgramRef, replaceSource } from "../state/programs.ts";
import {
  deleteProjectFiles,
  findProjectFile,
  getProjectText,
  loadStoredText,
  readProjectFile,
} from "../state/project_files.ts";
import {
  builtinProgramNames,
  copyLibraryFile,
  createFile,
  renameFile,
  selectedLibraryPath,
  selectedPath,
  selectedProgram,
  selectedProjectId,
  selectedProjectPaths,
  selectProgram,
} from "../state/projects.ts";
import { runProgram } from "../state/runner.ts";
import { imageUrlQuery, isSelectedFileEditable, storedTextQuery } from "../state/selected_file.ts";
import { renderExecution } from "./execution.ts";
import { renderNotebook } from "./notebook.ts";
import { renderProgramEditor, renderRunButtons, renderVersionSelect } from "./program_editor.ts";

const programPaths = computed(() => selectedProjectPaths.value.filter(isProgramPath));

function renderSmallButton(label: string, action: () => unknown, testId?: string): TemplateResult {
  return renderButton(label, () => runAction(action), { testId, className: "small" });
}

/** Lists what can be run. Any other selected file is shown as an unlabelled option. */
function renderProgramSelect(selectedName: string): unknown {
  const [projectId, paths] = [selectedProjectId.value, programPaths.value];
  const builtinNames = builtinProgramNames.value;
  return guard([selectedName, projectId, paths, builtinNames.join(), language.value], () => {
    const options = [
      ...builtinNames.map((name) => ({
        value: name,
        label: name === "classic" ? t("program.classic") : name,
      })),
      ...paths.map((path) => ({ value: getProgramName(projectId, path), label: path })),
    ];
    const isListed = options.some(({ value }) => value === selectedName);
    if (!isListed) options.unshift({ value: selectedName, label: "…" });
    return renderSelect(t("program.label"), selectedName, options, selectProgram, {
      testId: "program",
      className: "inline",
    });
  });
}

function renderPathInput(path: string): TemplateResult {
  const handleChange = (event: Event) => {
    runAction(() => renameFile(path, getEventValue(event)));
    // If the name was refused, no render follows to replace what was typed.
    (event.target as HTMLInputElement).value = selectedPath.value ?? "";
  };
  return html`<input
    class="file-path"
    data-testid="program-name"
    aria-label=${t("file.path")}
    autocapitalize="off"
    spellcheck="false"
    .value=${path}
    @change=${handleChange}
  />`;
}

function renderResetButton(program: ProgramRef): unknown {
  const { starter } = program;
  if (starter === undefined || starter === getSource(program)) return nothing;
  return renderSmallButton(t("program.reset"), () => replaceSource(program, starter));
}

function renderProjectFileControls(program: ProgramRef, path: string): unknown[] {
  const projectId = selectedProjectId.value;
  const download = async () => {
    const bytes = await readProjectFile(projectId, path);
    downloadNamedFile(getBaseName(path), bytes as Uint8Array<ArrayBuffer>); // not shared memory
  };
  const copy = () => createFile(path, getSource(program));
  const isCopyable = isProgramPath(path) && getProjectText(projectId, path) !== undefined;
  return [
    renderPathInput(path),
    isCopyable ? renderSmallButton(t("file.duplicate"), copy, "program-copy") : nothing,
    renderSmallButton(tCommon("download"), download, "program-download"),
    renderResetButton(program),
    renderDeleteButton(path, () => deleteProjectFiles(projectId, [path])),
  ];
}

/** Renders the controls of a starter, an exercise or a library file. */
function renderBuiltinControls(program: ProgramRef): unknown[] {
  const libraryPath = selectedLibraryPath.value;
  const stem = getBaseName(program.name).replace(/\.py$/, "");
  const copy = () =>
    libraryPath ? copyLibraryFile(libraryPath) : createFile(`my_${stem}.py`, getSource(program));
  const download = () => downloadFile(stem, "py", getSource(program));
  const exerciseNote = program.starter === undefined ? t("program.is_exercise") : "";
  const note = libraryPath ? t("program.read_only", { path: libraryPath }) : exerciseNote;
  return [
    renderSmallButton(t("program.copy"), copy, "program-copy"),
    renderSmallButton(tCommon("download"), download, "program-download"),
    renderResetButton(program),
    note ? html`<span class="note">${note}</span>` : nothing,
  ];
}

function renderDataFile(projectId: string, path: string): TemplateResult {
  const size = formatFileSize(findProjectFile(projectId, path)?.size ?? 0);
  const { request, data: url } = imageUrlQuery.value;
  const hasImage = url && request?.project === projectId && request.path === path;
  return html`${hasImage ? html`<img class="file-image" src=${url} alt=${path} />` : nothing}
    <p class="note" data-testid="file-size">${t("file.not_shown", { size })}</p>`;
}

/** Returns what stands in for the editor while the selected file's text is unavailable. */
function renderTextStatus(projectId: string, path: string): TemplateResult | undefined {
  // Reading the query starts it. An edited file needs it too, for "Start again".
  const { request, error } = storedTextQuery.value;
  if (getProjectText(projectId, path) !== undefined) return undefined;
  if (!isSelectedFileEditable.value) return renderDataFile(projectId, path);
  const hasFailed = error && request?.project === projectId && request.path === path;
  return hasFailed ? html`${renderError(error)}` : renderProgress(t("file.loading"));
}

function renderEditor(program: ProgramRef, onRun: () => unknown): unknown {
  const path = selectedPath.value;
  if (path && isNotebookPath(path)) {
    return html`${renderNotebook(selectedProjectId.value, path)}${renderVersionSelect(program)}`;
  }
  const isReadOnly = Boolean(selectedLibraryPath.value);
  return html`${renderProgramEditor(program, onRun, { isReadOnly })}${renderVersionSelect(program)}`;
}

/** Run can be pressed before the editor has the text, or for a script that is too large for it. */
async function loadAndRunScript(projectId: string, path: string): Promise<void> {
  if (getProjectText(projectId, path) === undefined) await loadStoredText(projectId, path);
  await runScript(projectId, path);
}

export function renderFilePane(): TemplateResult {
  const [projectId, path] = [selectedProjectId.value, selectedPath.value];
  const program = selectedProgram.value;
  if (!program.name) return html`<p class="note">${t("files.empty")}</p>`;
  const isScript = path ? isScriptPath(path) : !selectedLibraryPath.value;
  const run = () =>
    isScript && (path ? runAction(() => loadAndRunScript(projectId, path)) : runProgram(program));
  const textStatus = path ? renderTextStatus(projectId, path) : undefined;
  const content = textStatus ?? renderEditor(program, run);
  return html`<div class="stack">
    <div class="row space-between">
      ${renderProgramSelect(program.name)}
      ${isScript ? html`<div class="row">${renderRunButtons(t("program.run"), run)}</div>` : nothing}
    </div>
    <div class="row compact">
      ${path ? renderProjectFileControls(program, path) : renderBuiltinControls(program)}
    </div>
    <div class="code-panes">
      <div class="stack">${content}</div>
      ${isScript ? renderExecution(program) : nothing}
    </div>
  </div>`;
}
