import assert from "node:assert/strict";
import { test } from "node:test";
import { insertLayer, resizeLayer } from "../../../web/features/training/state/layer_edits.ts";

test("image layers are inserted before the first dense layer, and others at the end", () => {
  const layers = ["dense", "conv", "dropout", "max_pool"].reduce(insertLayer, []);
  const kinds = layers.map(({ kind }) => kind);
  assert.deepEqual(kinds, ["conv", "max_pool", "dense", "dropout"]);
});

test("resizing moves to the adjacent power of two, and stops at 1", () => {
  const resizeUnits = (units, direction) => resizeLayer({ kind: "dense", units }, direction).units;
  assert.deepEqual([resizeUnits(100, 1), resizeUnits(128, 1)], [128, 256]);
  assert.deepEqual([resizeUnits(100, -1), resizeUnits(64, -1), resizeUnits(1, -1)], [64, 32, 1]);
});
