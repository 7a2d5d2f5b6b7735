// The Export split button: a click downloads the model, and its popover has the other formats.
import { html, nothing, type TemplateResult } from "lit/html.js";
import { renderButton, renderFileButton } from "../../../components/buttons.ts";
import type { ChartElement } from "../../../components/chart/chart.ts";
import { exportChartsAsPng } from "../../../components/chart/export_png.ts";
import { copyText } from "../../../lib/clipboard.ts";
import { downloadFile } from "../../../lib/files.ts";
import { tCommon } from "../../../lib/i18n/translate.ts";
import { runAction } from "../../../lib/notices.ts";
import { RECORD_FORMAT_VERSION } from "../../../lib/storage/index.ts";
import type { RunReport } from "../../../lib/worker/api.generated.ts";
import { workerStatus } from "../../../lib/worker/main_worker.ts";
import { t } from "../messages/index.ts";
import { downloadNetwork, exportedNetworkName, openModelFile } from "../state/model_files.ts";
import { runName, runReport } from "../state/run.ts";
import {
  downloadHistory,
  downloadProgram,
  sharedLink,
  shareSettings,
} from "../state/run_exports.ts";
import { formatRunSummary } from "./run_summary.ts";

const MENU_ID = "export-menu";

/** Closes the menu, which returns the focus to its button, and runs `action`. */
function runMenuAction(action: () => unknown): void {
  document.getElementById(MENU_ID)?.hidePopover();
  runAction(action);
}

function renderMenuItem(
  format: "onnx" | "pytorch" | "history" | "chart" | "script" | "notebook",
  action: () => unknown,
): TemplateResult {
  return renderButton(t(`export.${format}`), () => runMenuAction(action), {
    testId: `${format}-download`,
  });
}

async function downloadCharts(report: RunReport): Promise<void> {
  const name = runName.value;
  const charts = document.querySelectorAll<ChartElement>(".run-charts dl-chart");
  const heading = `${name} · ${formatRunSummary(report)} · digitlab v${RECORD_FORMAT_VERSION}`;
  const image = await exportChartsAsPng([...charts], heading);
  if (image) downloadFile(name, "png", image);
}

function renderNetworkItems(): TemplateResult {
  return html`<fieldset>
    <legend>${t("export.network", { name: exportedNetworkName.value })}</legend>
    ${renderButton(t("export.model"), () => runMenuAction(() => downloadNetwork("model")))}
    ${renderMenuItem("onnx", () => downloadNetwork("onnx"))}
    ${renderMenuItem("pytorch", () => downloadNetwork("pytorch"))}
  </fieldset>`;
}

async function copyLink(url: string): Promise<boolean> {
  const field = document.querySelector<HTMLInputElement>(`#${MENU_ID} input[readonly]`);
  return field !== null && copyText(url, field);
}

function renderLinkButton(): TemplateResult {
  const shareLink = () => runAction(() => shareSettings(copyLink));
  return renderButton(t("export.link"), shareLink, { testId: "share" });
}

function renderLinkField(): TemplateResult | typeof nothing {
  if (!sharedLink.value) return nothing;
  const { url, isCopied } = sharedLink.value;
  const status = isCopied === undefined ? "" : tCommon(isCopied ? "copied" : "not_copied");
  return html`<label class="field">
    <span aria-live="polite">${status} ${t("export.link_contents")}</span>
    <input readonly data-testid="link" .value=${url} />
  </label>`;
}

function renderRunItems(): TemplateResult {
  const report = runReport.value;
  const downloads = report && [
    renderMenuItem("history", () => downloadHistory(report)),
    renderMenuItem("chart", () => downloadCharts(report)),
    renderMenuItem("script", () => downloadProgram(report, "script")),
    renderMenuItem("notebook", () => downloadProgram(report, "notebook")),
  ];
  return html`<fieldset>
    <legend>${report ? t("export.run", { name: runName.value }) : tCommon("settings")}</legend>
    ${downloads ?? nothing} ${renderLinkButton()} ${renderLinkField()}
  </fieldset>`;
}

/** Gives the popover the document coordinates of its button, below which it opens. */
function positionMenu(event: Event): void {
  const menu = event.currentTarget as HTMLElement;
  const { bottom, right } = (menu.parentElement as HTMLElement).getBoundingClientRect();
  menu.style.setProperty("--anchor-bottom", `${bottom + scrollY}px`);
  menu.style.setProperty("--anchor-right", `${right + scrollX}px`);
}

function scrollMenuIntoView(event: ToggleEvent): void {
  if (event.newState === "open") (event.target as Element).scrollIntoView({ block: "nearest" });
}

export function renderExportMenu(): TemplateResult {
  const isDisabled = workerStatus.value !== "ready";
  const openModel = ([file]: File[]) => runMenuAction(() => openModelFile(file));
  const label = t("export.button", { name: exportedNetworkName.value });
  return html`
    <div class="export">
      ${renderButton(label, () => runAction(() => downloadNetwork("model")), {
        testId: "model-download",
        disabled: isDisabled,
      })}
      <button
        type="button"
        data-testid="export-menu"
        popovertarget=${MENU_ID}
        aria-label=${t("export.more")}
        ?disabled=${isDisabled}
      >▾</button>
      <div
        id=${MENU_ID}
        popover
        role="group"
        aria-label=${t("export.more")}
        @beforetoggle=${positionMenu}
        @toggle=${scrollMenuIntoView}
      >
        ${renderNetworkItems()} ${renderRunItems()}
        ${renderFileButton(t("export.open_model"), openModel, { testId: "model-input" })}
      </div>
    </div>`;
}
