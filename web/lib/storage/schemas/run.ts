import * as v from "valibot";
import { layerSchema, measurementSchema, messageSchema, settingsSchema } from "./common.ts";

const columnSchema = v.custom<Float64Array>((column) => column instanceof Float64Array);

/** A table as a list of columns, of which the first is the position in epochs. */
function createTableSchema(minColumnCount: number) {
  return v.pipe(v.array(columnSchema), v.minLength(minColumnCount));
}

/** The report of a run. Its file is the checkpoint. */
export const runSchema = v.object({
  state: v.picklist(["paused", "done", "failed"]),
  settings: settingsSchema,
  /** "mnist", or the id of a `data` record. */
  data: v.string(),
  /** Every layer, from the input to the output. */
  layers: v.pipe(v.array(layerSchema), v.minLength(2)),
  /** The number of layers that have weights. */
  weighted: v.optional(v.number()),
  /** The epoch whose weights early stopping restored, or 0. */
  bestEpoch: v.optional(v.number()),
  steps: v.number(),
  stepsPerEpoch: v.optional(v.number()),
  /** The steps that had a snapshot. The snapshots themselves are not stored. */
  moments: v.optional(v.array(v.number())),
  epoch: v.number(),
  examples: v.number(),
  totalExamples: v.number(),
  seconds: v.number(),
  /** Columns: position, mini-batch cost. */
  batches: createTableSchema(2),
  /** Columns: position, mean cost of the epoch. */
  epochs: createTableSchema(2),
  /** Columns: position, validation cost, validation accuracy. */
  validations: createTableSchema(3),
  /** Columns: position, training accuracy. */
  trainings: v.optional(createTableSchema(2)),
  /** Columns: position, then statistics of each layer's gradient and units. */
  healths: createTableSchema(1),
  validationSize: v.number(),
  testSize: v.number(),
  /** The number of correct predictions on the test set, once the run is done. */
  testRight: v.nullish(v.number()),
  failure: v.nullish(messageSchema),
  advice: v.nullish(messageSchema),
  /** Position, validation cost and validation accuracy of the current weights. */
  now: v.nullish(v.array(measurementSchema)),
});
export type StoredRun = v.InferOutput<typeof runSchema>;
