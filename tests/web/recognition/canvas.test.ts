import assert from "node:assert/strict";
import { test } from "node:test";
import * as canvas from "../../../web/features/recognition/state/canvas.ts";

function drawStroke(x: number): number[] {
  canvas.beginStroke([x, 0]);
  canvas.extendStroke([x, 50]);
  return [x, 0, x, 50];
}

test("the first stroke replaces the sample", () => {
  assert.equal(canvas.inputSource.value, "sample");
  assert.equal(canvas.canUndo.value, false);
  const stroke = drawStroke(1);
  assert.deepEqual(canvas.visibleStrokes.value, [stroke]);
});

test("Undo reverts a repeated Clear in one step, and then each stroke", () => {
  canvas.clearCanvas();
  const strokes = [drawStroke(1), drawStroke(2)];
  canvas.clearCanvas();
  canvas.clearCanvas();
  canvas.undoLastChange();
  assert.deepEqual(canvas.strokes.value, strokes);
  canvas.undoLastChange();
  assert.deepEqual(canvas.strokes.value, [strokes[0]]);
});

test("a test example hides the drawing without losing it", () => {
  canvas.clearCanvas();
  const stroke = drawStroke(1);
  canvas.showTestExample();
  canvas.undoLastChange();
  assert.equal(canvas.inputSource.value, "strokes");
  assert.deepEqual(canvas.strokes.value, [stroke]);

  canvas.showTestExample();
  const newStroke = drawStroke(2);
  assert.deepEqual(canvas.strokes.value, [newStroke]);
  canvas.undoLastChange();
  assert.deepEqual(canvas.strokes.value, [stroke]);
});

test("a backup's drawing fills an empty canvas, and otherwise becomes an Undo step", () => {
  const [first, second] = [{ strokes: [[1, 2, 3, 4]] }, { strokes: [[5, 6, 7, 8]] }];
  canvas.clearCanvas();
  canvas.adoptBackupDrawing(first);
  canvas.adoptBackupDrawing(second);
  assert.deepEqual(canvas.strokes.value, first.strokes);
  canvas.undoLastChange();
  assert.deepEqual(canvas.strokes.value, second.strokes);
});

test("a new stroke ends the user's pick of a symbol", () => {
  canvas.selectSymbol(2);
  assert.equal(canvas.isSymbolPicked.value, true);
  drawStroke(1);
  assert.equal(canvas.isSymbolPicked.value, false);
});
