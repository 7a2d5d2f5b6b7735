import assert from "node:assert/strict";
import { test } from "node:test";
import * as v from "valibot";
import { gradeGuess, serializeOutcome } from "../../../web/features/course/state/outcome.ts";
import {
  countTasks,
  getProgress,
  markChapterRead,
  saveProgress,
} from "../../../web/features/course/state/progress.ts";
import { createRecord, saveRecord } from "../../../web/lib/storage/index.ts";
import { progressSchema } from "../../../web/lib/storage/schemas/progress.ts";
import releasedRecords from "../../stored/outcomes-0.2.0.json" with { type: "json" };

test("two records of one task are merged, and the newer value wins", async () => {
  const data = { chapter: "cost", name: "cost", hints: 1, answer: "source" };
  await saveRecord({ ...createRecord("progress", data), updated: 1 });
  await saveRecord(createRecord("progress", { ...data, hints: 2, answer: undefined }));
  assert.partialDeepStrictEqual(getProgress("cost", "cost"), { hints: 2, answer: "source" });
  assert.deepEqual(getProgress("neuron", "cost"), {});
});

test("reading completes a chapter only if it has no tasks", () => {
  const chapter = {
    name: "a",
    texts: {},
    sources: {},
    figures: {},
    experiments: {},
    exercises: {},
  };
  const withTask = { ...chapter, experiments: { size: { fields: [], guesses: [] } } };
  assert.deepEqual(countTasks(chapter), { doneCount: 0, taskCount: 1 });
  markChapterRead("a");
  assert.deepEqual(countTasks(chapter), { doneCount: 1, taskCount: 1 });
  assert.deepEqual(countTasks(withTask), { doneCount: 0, taskCount: 1 });
  saveProgress("a", "size", { isDone: true });
  assert.deepEqual(countTasks(withTask), { doneCount: 1, taskCount: 1 });
});

test("an outcome retains untested parts and diverged networks through JSON", () => {
  const outcome = serializeOutcome(
    {
      kind: "outcome",
      holds: undefined,
      parts: { crawls: undefined },
      answers: [],
      values: {},
      scores: [{ network: "rate_high", accuracy: undefined }],
    },
    "rate_low",
  );
  assert.deepEqual(JSON.parse(JSON.stringify(outcome)), outcome);
  assert.deepEqual([outcome.parts, outcome.scores], [{ crawls: null }, [["rate_high", null]]]);
  assert.ok(v.is(progressSchema, { chapter: "downhill", name: "rate_and_batch", outcome }));
});

test("every outcome that an earlier release saved passes the schema", () => {
  for (const record of releasedRecords) {
    assert.ok(v.is(progressSchema, { chapter: "any", ...record }), record.name);
  }
});

test("a guess among several answers is a tie", () => {
  const judgements = [["a"], ["a", "b"], ["b"]].map((answers) => gradeGuess("a", answers));
  assert.deepEqual(judgements, ["correct", "tie", "wrong"]);
});
