import assert from "node:assert/strict";
import { test } from "node:test";
import { isSameExample, normalizeLabel } from "../../../web/features/datasets/state/labels.ts";
import type { Drawing } from "../../../web/features/datasets/state/serialization.ts";

function createDrawing(overrides: Partial<Drawing>, pixelValue = 0): Drawing {
  return {
    label: "1",
    image: { width: 1, height: 1, pixels: Uint8Array.of(pixelValue), signed: false },
    photo: undefined,
    strokes: [[0, 0, 5, 5]],
    symbolIndex: undefined,
    isCorrection: false,
    ...overrides,
  };
}

test("a typed label is normalised as labels in files are", () => {
  const expectedByText = {
    " 07 ": "7",
    "7,0": "7",
    "7.5": "7.5",
    "big   dog": "big dog",
    "ba\u0309y": "bảy",
    CAT: "cat",
    A: "A",
    "  ": "",
  };
  for (const [text, expected] of Object.entries(expectedByText)) {
    assert.equal(normalizeLabel(text, ["cat", "a"]), expected);
  }
});

test("drawings are the same example if their strokes are equal and their symbols overlap", () => {
  const firstSymbol = createDrawing({ symbolIndex: 0 });
  assert.ok(isSameExample(firstSymbol, createDrawing({ symbolIndex: 0, label: "7" })));
  assert.ok(isSameExample(firstSymbol, createDrawing({ symbolIndex: undefined })));
  assert.ok(!isSameExample(firstSymbol, createDrawing({ symbolIndex: 1 })));
  assert.ok(!isSameExample(firstSymbol, createDrawing({ strokes: [[0, 0, 5, 6]] })));
});

test("drawings from photos are compared by their pixels", () => {
  const photo = createDrawing({ strokes: undefined }, 9);
  assert.ok(isSameExample(photo, createDrawing({ strokes: undefined }, 9)));
  assert.ok(!isSameExample(photo, createDrawing({ strokes: undefined }, 8)));
});
