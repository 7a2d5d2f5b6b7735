// Downloads and restores backups. Lists derive from storage, so restored records appear at once.
import { type ReadonlySignal, signal } from "@preact/signals-core";
import type { ErrorInfo } from "../../../lib/errors.ts";
import { downloadFile } from "../../../lib/files.ts";
import { formatList } from "../../../lib/i18n/format.ts";
import { dismissNotice, runAction, showNotice } from "../../../lib/notices.ts";
import { navigate } from "../../../lib/router.ts";
import { createBackup, restoreBackup } from "../../../lib/storage/backup.ts";
import { BACKUP_EXTENSION } from "../../../lib/storage/backup_format.ts";
import { isUserWork } from "../../../lib/storage/records.ts";
import { waitForDatasetSave } from "../../datasets/state/datasets.ts";
import { adoptBackupDrawing } from "../../recognition/state/canvas.ts";
import { mergeBackupWorkspace } from "./restore.ts";

const NOTICE_TOPIC = "backup";

const isBusy = signal(false);
const restoredCount = signal<number | undefined>(undefined);
const error = signal<ErrorInfo | undefined>(undefined);

export const isBackupBusy: ReadonlySignal<boolean> = isBusy;
/** How many records the last restore added, besides tabs' controls and canvases. */
export const restoredRecordCount: ReadonlySignal<number | undefined> = restoredCount;
export const restoreError: ReadonlySignal<ErrorInfo | undefined> = error;

function reportIncompleteRecords(
  code: "backup_incomplete" | "restore_incomplete",
  names: string[],
): void {
  if (names.length) showNotice({ code, values: { names: formatList(names) } }, NOTICE_TOPIC);
  else dismissNotice(NOTICE_TOPIC);
}

/** Reports errors as notices, because its button also appears in banners and in the footer. */
export async function downloadBackup(): Promise<void> {
  isBusy.value = true;
  restoredCount.value = undefined;
  error.value = undefined;
  await runAction(async () => {
    await waitForDatasetSave();
    const { blob, incompleteNames } = await createBackup();
    const isoDate = new Date().toLocaleDateString("sv"); // Swedish dates are YYYY-MM-DD.
    const suffix = incompleteNames.length ? " incomplete" : "";
    downloadFile(`digitlab ${isoDate}${suffix}`, BACKUP_EXTENSION, blob);
    reportIncompleteRecords("backup_incomplete", incompleteNames);
  });
  isBusy.value = false;
}

/** Restores `file`. Its newest drawing and settings are shown only if that replaces no work. */
export async function importBackup(file: File): Promise<void> {
  navigate("train", "runs");
  isBusy.value = true;
  restoredCount.value = undefined;
  await runAction(async () => {
    const { addedRecords, incompleteNames } = await restoreBackup(file);
    reportIncompleteRecords("restore_incomplete", incompleteNames);
    const drawing = addedRecords.find((record) => record.kind === "drawing");
    if (drawing) adoptBackupDrawing(drawing.data);
    const workspace = addedRecords.find((record) => record.kind === "workspace");
    if (workspace) await mergeBackupWorkspace(workspace.data);
    restoredCount.value = addedRecords.filter(isUserWork).length;
  }, error);
  isBusy.value = false;
}
