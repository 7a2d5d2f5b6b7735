import * as v from "valibot";
import { layerSchema, settingsSchema, settingValueSchema } from "./common.ts";

const resultSchema = v.object({
  settings: settingsSchema,
  layers: v.array(layerSchema),
  /** The positions, in epochs, of the validation accuracies in `curve`. */
  epochs: v.array(v.number()),
  curve: v.array(v.number()),
  /** The final accuracies, from 0 to 1. A run that diverged has none. */
  validation: v.nullish(v.number()),
  test: v.nullish(v.number()),
  seconds: v.number(),
});
export type StoredComparisonResult = v.InferOutput<typeof resultSchema>;

/** Runs that differ in one setting. */
export const comparisonSchema = v.object({
  /** The name of the setting that varies. */
  name: v.string(),
  /** The values as typed. */
  values: v.optional(v.array(v.nullish(settingValueSchema))),
  /** The number of seeds per value. */
  seeds: v.optional(v.number()),
  /** "mnist", or the id of a `data` record. */
  data: v.string(),
  /** The settings of every planned run. */
  runs: v.pipe(v.array(settingsSchema), v.minLength(1)),
  /** The runs that have finished. */
  results: v.array(resultSchema),
});
export type StoredComparison = v.InferOutput<typeof comparisonSchema>;
