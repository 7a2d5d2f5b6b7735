import assert from "node:assert/strict";
import { test } from "node:test";
import { getDropTarget } from "../../../web/shell/drop_target.ts";

const CASES = [
  ["photo", ["work.digitlab"], "backup"],
  ["data", ["a.py", "B.PY"], "project"],
  ["data", ["a.ipynb"], "project"],
  ["train", ["repo/data.csv", "repo/a.ipynb"], "project"],
  ["data", ["set/data.csv", "set/a.ipynb"], "dataset"],
  ["train", ["a.py", "labels.csv"], "dataset"],
  ["train", ["page.png"], "photos"],
  ["train", ["0/a.png", "1/b.png"], "dataset"],
  ["photo", ["a.png", "b.png"], "photos"],
  ["data", ["page.png"], "dataset"],
  ["train", ["MODEL.NPZ"], "model"],
  ["data", ["mnist.npz"], "dataset"],
  ["code", ["train.csv"], "project"],
];

for (const [view, names, expected] of CASES) {
  test(`${names.join(", ")} dropped on ${view} opens as ${expected}`, () => {
    const uploads = names.map((name) => ({
      name,
      data: new File([], name, { type: name.endsWith(".png") ? "image/png" : "" }),
    }));
    assert.equal(getDropTarget(uploads, view), expected);
  });
}
