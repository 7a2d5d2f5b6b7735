// The Code view: the project's controls, its files, and the selected file.
import { cache } from "lit/directives/cache.js";
import { html, nothing, type TemplateResult } from "lit/html.js";
import { renderButton, renderFileButton } from "../../../components/buttons.ts";
import { renderError, renderProgress } from "../../../components/feedback.ts";
import { renderSelect } from "../../../components/inputs.ts";
import { tCommon } from "../../../lib/i18n/translate.ts";
import { runAction } from "../../../lib/notices.ts";
import { t } from "../messages/projects/index.ts";
import { programListError } from "../state/code_view.ts";
import {
  downloadProject,
  isTransferringProject,
  openProjectUploads,
} from "../state/project_import.ts";
import {
  builtinPrograms,
  DEFAULT_PROJECT_ID,
  deleteProject,
  listProjects,
  selectedProjectId,
  selectedProjectPaths,
  selectProject,
} from "../state/projects.ts";
import { renderFileList } from "./file_list.ts";
import { renderFilePane } from "./file_pane.ts";
import { renderWithEditor } from "./program_editor.ts";

export { isCanvasUsedByProgram } from "../state/code_view.ts";

function openFiles(files: File[]): void {
  const uploads = files.map((data) => ({ name: data.webkitRelativePath || data.name, data }));
  runAction(() => openProjectUploads(uploads));
}

function renderProjectControls(): TemplateResult {
  const projectId = selectedProjectId.value;
  const options = [{ id: DEFAULT_PROJECT_ID, name: t("project.default") }, ...listProjects()].map(
    ({ id, name }) => ({ value: id, label: name }),
  );
  const name = options.find(({ value }) => value === projectId)?.label ?? "";
  const download = () => runAction(() => downloadProject(projectId, name));
  const confirmAndDelete = () => {
    if (confirm(tCommon("delete.confirm", { name }))) runAction(() => deleteProject(projectId));
  };
  const className = "small";
  const selectOptions = { testId: "project", className: "inline" };
  const fileOptions = { testId: "project-input", className, multiple: true };
  const directoryOptions = { testId: "project-directory-input", className, selectsDirectory: true };
  const downloadButton = renderButton(t("project.download"), download, {
    testId: "project-download",
    className,
  });
  const deleteButton = renderButton(t("project.delete"), confirmAndDelete, {
    testId: "project-delete",
    className,
  });
  return html`<div class="row compact project-controls">
    ${options.length > 1 ? renderSelect(t("project.label"), projectId, options, selectProject, selectOptions) : nothing}
    ${renderFileButton(t("project.open"), openFiles, fileOptions)}
    ${renderFileButton(t("project.open_directory"), openFiles, directoryOptions)}
    ${selectedProjectPaths.value.length ? downloadButton : nothing}
    ${projectId === DEFAULT_PROJECT_ID ? nothing : deleteButton}
    ${isTransferringProject.value ? renderProgress(t("project.transferring")) : nothing}
  </div>`;
}

function renderProject(): unknown {
  if (programListError.value) return renderError(programListError.value);
  if (!builtinPrograms.value) return renderProgress(t("file.loading"));
  return html`${renderProjectControls()}
    <div class="project-panes">${renderFileList()}${renderFilePane()}</div>`;
}

/** The DOM is cached while the view is hidden, so that the editor retains its undo history. */
export function renderCodeView(isVisible: boolean): unknown {
  return cache(isVisible ? renderWithEditor(renderProject) : nothing);
}
