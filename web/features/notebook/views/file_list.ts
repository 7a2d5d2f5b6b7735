// The selected project's files as a tree, with the library's files below them.
import { guard } from "lit/directives/guard.js";
import { repeat } from "lit/directives/repeat.js";
import { html, type TemplateResult } from "lit/html.js";
import { renderButton } from "../../../components/buttons.ts";
import { runAction } from "../../../lib/notices.ts";
import { t } from "../messages/projects/index.ts";
import { getBaseName, getProgramName } from "../state/file_names.ts";
import { buildFileTree, type DirectoryNode } from "../state/file_tree.ts";
import { MAX_PROJECT_FILE_COUNT, MAX_PROJECT_MEGABYTES } from "../state/project_limits.ts";
import {
  builtinPrograms,
  createFile,
  LIBRARY_ID,
  selectedLibraryPath,
  selectedPath,
  selectedProjectPaths,
  selectFile,
  selectProgram,
} from "../state/projects.ts";

/** A directory with more entries than this starts collapsed. */
const MAX_EXPANDED_ENTRY_COUNT = 50;
const EMPTY_NOTEBOOK = {
  cells: [
    {
      cell_type: "code",
      execution_count: null,
      id: "first",
      metadata: {},
      outputs: [],
      source: [],
    },
  ],
  metadata: { kernelspec: { display_name: "Python 3", language: "python", name: "python3" } },
  nbformat: 4,
  nbformat_minor: 5,
};

interface TreeOptions {
  testId: string;
  currentPath: string | undefined;
  onSelect: (path: string) => void;
}

function renderFile(path: string, label: string, options: TreeOptions): TemplateResult {
  return html`<li><button
    type="button"
    data-testid=${options.testId}
    data-path=${path}
    title=${path}
    aria-current=${path === options.currentPath}
    @click=${() => options.onSelect(path)}
  >${label}</button></li>`;
}

function renderDirectory(node: DirectoryNode, options: TreeOptions): TemplateResult {
  const renderChild = ([name, child]: [string, DirectoryNode]) => html`<li>
    <details ?open=${child.filePaths.length + child.directories.size <= MAX_EXPANDED_ENTRY_COUNT}>
      <summary>${name}</summary>
      ${renderDirectory(child, options)}
    </details>
  </li>`;
  return html`<ul>
    ${node.filePaths.map((path) => renderFile(path, getBaseName(path), options))}
    ${repeat(node.directories, ([name]) => name, renderChild)}
  </ul>`;
}

function renderProjectTree(): unknown {
  const [paths, currentPath] = [selectedProjectPaths.value, selectedPath.value];
  const options = { testId: "project-file", currentPath, onSelect: selectFile };
  return guard([paths, currentPath], () => renderDirectory(buildFileTree(paths), options));
}

/** The files are listed in their reading order. */
function renderLibrary(): TemplateResult {
  const options = {
    testId: "library-file",
    currentPath: selectedLibraryPath.value,
    onSelect: (path: string) => selectProgram(getProgramName(LIBRARY_ID, path)),
  };
  const paths = Object.keys(builtinPrograms.value?.library ?? {});
  return html`<details class="library">
    <summary data-testid="library">${t("files.library")}</summary>
    <ul>${paths.map((path) => renderFile(path, path, options))}</ul>
  </details>`;
}

export function renderFileList(): TemplateResult {
  const renderNewButton = (label: string, testId: string, path: string, text: string) =>
    renderButton(label, () => runAction(() => createFile(path, text)), {
      testId,
      className: "small",
    });
  const limits = { megabytes: MAX_PROJECT_MEGABYTES, count: MAX_PROJECT_FILE_COUNT };
  const notebookText = JSON.stringify(EMPTY_NOTEBOOK, undefined, 1);
  return html`<section class="stack" aria-label=${t("files.label")}>
    <div class="file-tree">${renderProjectTree()}${renderLibrary()}</div>
    <div class="row compact">
      ${renderNewButton(t("files.new_script"), "program-new", "program.py", "")}
      ${renderNewButton(t("files.new_notebook"), "notebook-new", "notebook.ipynb", notebookText)}
    </div>
    <p class="note">${t("files.limits", limits)}</p>
  </section>`;
}
