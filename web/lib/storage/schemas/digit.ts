import * as v from "valibot";
import { imageSchema, labelSchema, strokesSchema } from "./common.ts";

/** A drawing that the user labelled. */
export const digitSchema = v.object({
  label: labelSchema,
  image: imageSchema,
  /** Every stroke on the canvas. An example from a photo has none. */
  strokes: v.nullish(strokesSchema),
  /** The index of the labelled segment, unless the label is for the whole canvas. */
  part: v.nullish(v.number()),
  /** The number of segments on the canvas. */
  parts: v.optional(v.number()),
  /** Whether the label corrects a prediction. */
  corrects: v.optional(v.boolean()),
  /** The whole photo in greyscale, if it was labelled under an image classifier. */
  photo: v.nullish(imageSchema),
});
export type StoredDigit = v.InferOutput<typeof digitSchema>;
