import assert from "node:assert/strict";
import { test } from "node:test";
import { extractTerms, splitAtTerms } from "../../../web/features/course/state/glossary.ts";
import { FenceTexts } from "../../../web/features/course/views/fence_texts.ts";
import { formatVerdict } from "../../../web/features/course/views/verdict.ts";
import { setLanguage } from "../../../web/lib/i18n/language.ts";

test("a fence joins indented lines, repeats keys and fills in placeholders", () => {
  const texts = new FenceTexts("hint: One\nhint: Two\nsize: {units} hidden\n  {units|unit|units}");
  assert.deepEqual(texts.getAll("hint"), ["One", "Two"]);
  assert.equal(texts.bindValues({ units: 1 }).formatText("size"), "1 hidden unit");
  assert.equal(texts.bindValues({ units: 1 }).formatText("size", { units: 4 }), "4 hidden units");
});

test("a key that the fence lacks gets the course's label, or stays as it is", () => {
  const texts = new FenceTexts("cost: Penalty");
  const labels = ["cost", "reset", "a − y"].map((key) => texts.formatText(key));
  assert.deepEqual(labels, ["Penalty", "Start again", "a − y"]);
});

test("only the first whole-word mention of a term is marked, longest term first", () => {
  const terms = extractTerms('A [layer](# "units") and a [hidden\nlayer](# "inner units").');
  const spans = splitAtTerms("Players, Hidden layers, a layer, a layer", new Set(terms));
  assert.deepEqual(spans, [
    "Players, ",
    { text: "Hidden layers", term: { name: "hidden layer", definition: "inner units" } },
    ", a ",
    { text: "layer", term: { name: "layer", definition: "units" } },
    ", a layer",
  ]);
});

test("a verdict prefers the fence's text, and uses the language's decimal separator", (context) => {
  const texts = new FenceTexts("value: {actual} ≠ {expected}.\nsign: Check the sign.");
  const values = { actual: "-0.50001", expected: "0.50001", mistake: "sign" };
  assert.equal(formatVerdict("value", values, texts), "-0.50001 ≠ 0.50001. Check the sign.");
  assert.match(formatVerdict("missing", { name: "cost" }, texts), /no function named cost/);
  context.after(() => setLanguage("en"));
  setLanguage("vi");
  assert.equal(formatVerdict("value", values, texts), "-0,50001 ≠ 0,50001. Check the sign.");
});
