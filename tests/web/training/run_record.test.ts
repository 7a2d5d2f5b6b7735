import assert from "node:assert/strict";
import { test } from "node:test";
import {
  deserializeRunReport,
  serializeRunReport,
} from "../../../web/features/training/state/run_record.ts";
import { call, createReport } from "./fake_worker.ts";

test("a report is stored under the released keys, and is read back whole", async () => {
  await call("start_run", [{}, "mnist"]);
  const report = createReport();
  const stored = serializeRunReport(report);
  const getFirstRow = (columns) => columns.map((column) => column[0]);
  assert.deepEqual(getFirstRow(stored.validations), [0, 4, 5]);
  assert.deepEqual(getFirstRow(stored.healths), [0, 6, 7, 8]);
  assert.deepEqual([stored.data, stored.testSize, stored.now], ["mnist", 30, [0, 9, 0.5]]);
  assert.deepEqual(deserializeRunReport(stored), report);
});

test("a setting that an older record lacks takes its default, and a stored one is retained", () => {
  const stored = serializeRunReport(createReport());
  const { stop_at_best: _, ...olderSettings } = stored.settings;
  const newerSettings = { ...olderSettings, stop_at_best: true, future_setting: 3 };
  const readSettings = (settings) => deserializeRunReport({ ...stored, settings }).settings;
  assert.deepEqual(readSettings(olderSettings), { ...olderSettings, stop_at_best: false });
  assert.deepEqual(readSettings(newerSettings), newerSettings);
});
