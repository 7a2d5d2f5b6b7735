import assert from "node:assert/strict";
import { test } from "node:test";
import {
  formatAsCells,
  hasUnequalRows,
} from "../../../web/features/recognition/state/spreadsheet.ts";

test("plain numbers become tab-separated cells", () => {
  assert.equal(formatAsCells(" 12  -3,5\n0.25 .5\n"), "12\t-3,5\n0.25\t.5");
});

test("anything that a spreadsheet would evaluate or alter is marked as text", () => {
  for (const cell of ["=1+1", "-2+3", "+4", "12-3", "007", "-", "1234567890123456"]) {
    assert.equal(formatAsCells(cell), `'${cell}`);
  }
});

test("rows are unequal only if their cell counts differ", () => {
  assert.equal(hasUnequalRows("1 22\n333  4\n"), false);
  assert.equal(hasUnequalRows("1 2\n3"), true);
});
