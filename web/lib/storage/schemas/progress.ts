import * as v from "valibot";
import { measurementSchema, settingValueSchema } from "./common.ts";

/** The result of an experiment. `Outcome` in digitlab/course/blocks.py describes its fields. */
const outcomeSchema = v.object({
  holds: v.nullish(v.boolean()),
  parts: v.record(v.string(), v.nullish(v.boolean())),
  answers: v.array(v.string()),
  values: v.record(v.string(), v.unknown()),
  /** Each network's name and accuracy. */
  scores: v.array(v.tuple([v.string(), v.optional(measurementSchema)])),
  /** The learner's guess when the run started. */
  guess: v.nullish(v.string()),
});
export type StoredOutcome = v.InferOutput<typeof outcomeSchema>;

/** A learner's progress in one task of the course. */
export const progressSchema = v.object({
  chapter: v.string(),
  /** The experiment or exercise. Empty for the chapter as a whole. */
  name: v.string(),
  isDone: v.optional(v.boolean()),
  /** The number of hints shown. */
  hints: v.optional(v.number()),
  /** The source of an answer that passed. */
  answer: v.optional(v.string()),
  guess: v.optional(v.string()),
  settings: v.optional(v.record(v.string(), v.nullish(settingValueSchema))),
  /** The result of the experiment. Null after its settings change. */
  outcome: v.nullish(outcomeSchema),
});
export type StoredProgress = v.InferOutput<typeof progressSchema>;
