import assert from "node:assert/strict";
import { test } from "node:test";
import {
  deserializeDataset,
  deserializeDrawing,
  serializeDataset,
  serializeDrawing,
} from "../../../web/features/datasets/state/serialization.ts";
import { createRecord, isValidRecord } from "../../../web/lib/storage/records.ts";

const image = { width: 1, height: 1, pixels: Uint8Array.of(255), signed: false };

test("a data set is stored under the released keys, and round-trips", () => {
  const source = { files: ["a.csv"], labelColumn: "last", prepare: "invert" };
  const counts = { training: 5, validation: 2, test: 1 };
  const preview = { side: 4, counts, classes: [{ name: "cat", counts, examples: [image] }] };
  const record = createRecord("data", serializeDataset(source, preview), { id: "x", name: "A" });
  assert.ok(isValidRecord(record));
  assert.deepEqual(record.data, {
    ...source,
    preview: {
      side: 4,
      sizes: [5, 2, 1],
      classes: [{ name: "cat", counts: [5, 2, 1], examples: [image] }],
    },
  });
  const expected = { id: "x", name: "A", source, side: 4, classCount: 1, counts };
  assert.deepEqual(deserializeDataset(record), expected);
});

test("a drawing is stored under the released keys, and round-trips", () => {
  const shared = { label: "7", image, photo: undefined };
  const strokes = [[1, 2, 3, 4]];
  const data = serializeDrawing({ ...shared, symbol_index: 1, symbol_count: 2 }, strokes, true);
  assert.ok(isValidRecord(createRecord("digit", data)));
  assert.deepEqual(data, { ...shared, strokes, part: 1, parts: 2, corrects: true });
  const expected = { ...shared, strokes, symbolIndex: 1, isCorrection: true };
  assert.deepEqual(deserializeDrawing(data), expected);
});

test("a drawing of an earlier release has a numeric label and no optional keys", () => {
  const { label, isCorrection, symbolIndex } = deserializeDrawing({ label: 7, image, part: null });
  assert.deepEqual([label, isCorrection, symbolIndex], ["7", false, undefined]);
});
