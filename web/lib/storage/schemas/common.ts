// Schemas that several record kinds share.
//
// The schemas in this directory only validate. A record is used as it was read, never as a parser's
// output, so keys that a schema does not list are retained. Stored keys never change, and a key
// that some release did not write is optional.
import * as v from "valibot";

/** A measurement that can be NaN after divergence. A backup's JSON turns NaN into null. */
export const measurementSchema = v.union([v.number(), v.nan(), v.null()]);

/** A unit count, or a layer as Python source such as "Conv(8, 3)". */
export const layerSchema = v.union([v.number(), v.string()]);

/** A class label. Numeric labels were stored as numbers by some releases. */
export const labelSchema = v.union([v.string(), v.number()]);

export const settingValueSchema = v.union([
  v.string(),
  v.number(),
  v.boolean(),
  v.array(layerSchema),
]);

/** The settings of a run. A new one need not be listed: Python validates all of them. */
export const settingsSchema = v.object({
  hidden: v.array(layerSchema),
  activation: v.string(),
  output: v.string(),
  init: v.string(),
  optimiser: v.string(),
  eta: v.number(),
  schedule: v.string(),
  batch: v.number(),
  epochs: v.number(),
  weight_decay: v.number(),
  examples: v.number(),
  seed: v.number(),
  distort: v.boolean(),
  stop_at_best: v.optional(v.boolean()),
});
export type StoredSettings = v.InferOutput<typeof settingsSchema>;

/** One byte per pixel, row by row. If `signed`, 128 represents zero. */
export const imageSchema = v.object({
  width: v.number(),
  height: v.number(),
  pixels: v.custom<Uint8Array>((pixels) => pixels instanceof Uint8Array),
  signed: v.boolean(),
});
export type StoredImage = v.InferOutput<typeof imageSchema>;

/** Each stroke is a flat list of coordinates: x0, y0, x1, y1, ... */
export const strokesSchema = v.array(v.pipe(v.array(v.number()), v.minLength(2)));

/** An error, a note or advice, in the form of `ErrorInfo`. */
export const messageSchema = v.object({
  code: v.string(),
  values: v.optional(v.record(v.string(), v.unknown())),
  message: v.optional(v.string()),
});
