import assert from "node:assert/strict";
import { test } from "node:test";
import {
  addCorrection,
  applyCorrections,
  NO_SYMBOL_LABEL,
} from "../../../web/features/recognition/state/corrections.ts";
import type { ReadingResult, SymbolResult } from "../../../web/lib/worker/api.generated.ts";

function createSymbol(label: string, followsSpace = false): SymbolResult {
  return {
    label,
    confidence: 0.5,
    doubtful: true,
    is_sign: false,
    follows_space: followsSpace,
    box: [0, 0, 1, 1],
    outputs: [],
    image: { width: 1, height: 1, pixels: Uint8Array.of(0), signed: false },
  };
}

const READING: ReadingResult = {
  text: "1 2\n3",
  symbols: [createSymbol("1"), createSymbol("2", true), createSymbol("3")],
  row_lengths: [2, 1],
  left_out: [],
  foreground: undefined,
  names: [],
  sums_to_one: true,
  returns_labels: false,
  true_label: undefined,
  is_training_example: false,
};

test("corrections of single symbols accumulate, and retain spaces and rows", () => {
  const corrections = addCorrection(addCorrection(undefined, 1, "7"), 2, "8");
  const { text, symbols } = applyCorrections(READING, corrections);
  assert.equal(text, "1 7\n8");
  assert.deepEqual(
    symbols.map(({ label, doubtful }) => [label, doubtful]),
    [
      ["1", true],
      ["2", false],
      ["3", false],
    ],
  );
});

test("a label for the whole input and labels for symbols replace each other", () => {
  const whole = addCorrection(addCorrection(undefined, 1, "7"), undefined, "4");
  assert.equal(applyCorrections(READING, whole).text, "4");
  assert.equal(applyCorrections(READING, addCorrection(whole, 0, "9")).text, "9 2\n3");
});

test("a mark that is not a symbol is omitted from the text", () => {
  const corrections = addCorrection(undefined, 2, NO_SYMBOL_LABEL);
  assert.equal(applyCorrections(READING, corrections).text, "1 2\n");
});
