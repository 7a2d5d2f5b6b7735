import assert from "node:assert/strict";
import { test } from "node:test";
import { createSliderScale } from "../../../web/features/course/views/slider_scale.ts";

test("a range of several orders of magnitude is logarithmic", () => {
  const scale = createSliderScale({ kind: "integer", low: 20, high: 2000 });
  assert.deepEqual([0, 30, 60].map(scale.toValue), [20, 200, 2000]);
  assert.equal(scale.toPosition(200), 30);
});

test("the ends of a logarithmic slider stay within the field's range", () => {
  const scale = createSliderScale({ kind: "number", low: 0.123, high: 256 });
  assert.deepEqual([0, 60].map(scale.toValue), [0.123, 256]);
});

test("a range that includes zero is linear", () => {
  const scale = createSliderScale({ kind: "number", low: -12, high: 12 });
  assert.deepEqual([scale.step, scale.toPosition(-3.5), scale.toValue(2)], [0.1, -3.5, 2]);
});
