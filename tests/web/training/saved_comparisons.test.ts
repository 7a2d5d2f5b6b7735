import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { beforeEach, test } from "node:test";
import { gunzipSync } from "node:zlib";
import {
  deserializeComparison,
  serializeComparison,
} from "../../../web/features/training/state/comparison_record.ts";
import {
  currentComparison,
  deleteSavedComparison,
  saveCurrentComparison,
  savedComparisons,
  selectSavedComparison,
} from "../../../web/features/training/state/saved_comparisons.ts";
import { createBackup, restoreBackup } from "../../../web/lib/storage/backup.ts";
import { createRecord, listRecords, saveRecord } from "../../../web/lib/storage/index.ts";

const RELEASED_DUMP_URL = new URL("../../stored/format-2/browser.json.gz", import.meta.url);

/** Returns the data of the comparison record that a release stored. */
function readReleasedComparison() {
  const comparisons = [];
  JSON.parse(gunzipSync(readFileSync(RELEASED_DUMP_URL)), (_, value) => {
    if (value?.kind === "comparison") comparisons.push(value.data);
    return value;
  });
  return comparisons[0];
}
const RELEASED = readReleasedComparison();

function createComparison(settingName) {
  return { ...deserializeComparison(RELEASED), settingName };
}

function saveFromAnotherTab(settingName) {
  return saveRecord(createRecord("comparison", serializeComparison(createComparison(settingName))));
}

function findSaved(settingName) {
  return savedComparisons.value.find(({ comparison }) => comparison.settingName === settingName);
}

function listSavedNames() {
  return savedComparisons.value.map(({ comparison }) => comparison.settingName).sort();
}

async function deleteAllComparisons() {
  for (const saved of savedComparisons.value) await deleteSavedComparison(saved);
}
beforeEach(deleteAllComparisons);

test("a released record is written again with the same keys and values", () => {
  const comparison = deserializeComparison(RELEASED);
  assert.deepEqual([comparison.settingName, comparison.seedCount], ["eta", 2]);
  assert.equal(comparison.results[0].test_accuracy, RELEASED.results[0].test);
  const dropNulls = (data) => JSON.parse(JSON.stringify(data, (_, value) => value ?? undefined));
  assert.deepEqual(dropNulls(serializeComparison(comparison)), dropNulls(RELEASED));
});

test("a restored backup's comparison becomes current without a reload", async () => {
  await saveFromAnotherTab("batch");
  const { blob } = await createBackup();
  await deleteAllComparisons();
  assert.equal(currentComparison.value, undefined);
  await restoreBackup(new File([blob], "work.digitlab"));
  assert.equal(currentComparison.value?.settingName, "batch");
});

test("another tab's comparison does not replace this tab's", async () => {
  saveCurrentComparison(createComparison("eta"));
  await saveFromAnotherTab("batch");
  assert.equal(currentComparison.value.settingName, "eta");
});

test("opening a saved comparison retains the previous one and lists each once", async () => {
  saveCurrentComparison(createComparison("eta"));
  await saveFromAnotherTab("batch");
  for (const settingName of ["batch", "eta", "eta", "batch"]) {
    selectSavedComparison(findSaved(settingName));
    assert.equal(currentComparison.value.settingName, settingName);
    assert.deepEqual(listSavedNames(), ["batch", "eta"]);
  }
  assert.equal(listRecords("comparison").length, 3);
});

test("deleting a comparison deletes all of its copies and no other comparison", async () => {
  await saveFromAnotherTab("eta");
  await saveFromAnotherTab("batch");
  selectSavedComparison(findSaved("batch"));
  await deleteSavedComparison(findSaved("batch"));
  assert.deepEqual(listSavedNames(), ["eta"]);
  assert.equal(currentComparison.value.settingName, "eta");
});
