// Downloading the open run, and sharing its settings as a link.
import { computed, signal } from "@preact/signals-core";
import { downloadFile } from "../../../lib/files.ts";
import type { RunReport, ScriptDataSource } from "../../../lib/worker/api.generated.ts";
import { call } from "../../../lib/worker/main_worker.ts";
import { getDatasetSource, MNIST_ID } from "../../datasets/state/datasets.ts";
import { runName, runReport } from "./run.ts";
import { createSettingsLink } from "./settings.ts";
import { settings } from "./workspace.ts";

function getScriptDataSource({ dataset_id: datasetId }: RunReport): ScriptDataSource | undefined {
  if (datasetId === MNIST_ID) return undefined;
  const { files, labelColumn, prepare } = getDatasetSource(datasetId);
  return { files, label_column: labelColumn, prepare };
}

export async function downloadHistory(report: RunReport): Promise<void> {
  const name = runName.value;
  downloadFile(name, "csv", await call("training.exports.export_history", [name, report]));
}

/** Downloads a program that reproduces the run, as a script or as a notebook. */
export async function downloadProgram(
  report: RunReport,
  format: "script" | "notebook",
): Promise<void> {
  const name = runName.value;
  const source = getScriptDataSource(report);
  const content = await call(`training.exports.export_${format}`, [name, report, source]);
  downloadFile(name, format === "script" ? "py" : "ipynb", content);
}

/** A link has the open run's settings, like the other exports. Without a run it has the form's. */
const linkedSettings = computed(() => runReport.value?.settings ?? settings.value);
const linkedSettingsKey = computed(() => JSON.stringify(linkedSettings.value));
const lastLink = signal<{ url: string; settingsKey: string; isCopied?: boolean } | undefined>(
  undefined,
);

/** The link that `shareSettings` created, until the settings that it holds change. */
export const sharedLink = computed(() =>
  lastLink.value?.settingsKey === linkedSettingsKey.value ? lastLink.value : undefined,
);

/**
 * Creates a link to the settings, and copies it.
 *
 * @param copyLink Returns whether it could copy `url`.
 */
export async function shareSettings(copyLink: (url: string) => Promise<boolean>): Promise<void> {
  const settingsKey = linkedSettingsKey.value;
  if (!linkedSettings.value) return;
  const url = await createSettingsLink(linkedSettings.value);
  lastLink.value = { url, settingsKey };
  await Promise.resolve(); // the page renders the link's field, which copying may need
  lastLink.value = { url, settingsKey, isCopied: await copyLink(url) };
}
