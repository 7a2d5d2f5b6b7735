import * as v from "valibot";
import { imageSchema, labelSchema, messageSchema } from "./common.ts";

/** The source and preview of a data set. Its file holds the examples. */
export const dataSchema = v.object({
  /** The names of the imported files. Empty for a data set made of drawings. */
  files: v.array(v.string()),
  labelColumn: v.nullish(v.string()),
  /** The preprocessing mode that was applied. */
  prepare: v.nullish(v.string()),
  preview: v.object({
    /** The width and height of each image, in pixels. */
    side: v.number(),
    /** The sizes of the training, validation and test sets. */
    sizes: v.pipe(v.array(v.number()), v.minLength(3)),
    classes: v.array(
      v.object({
        name: labelSchema,
        counts: v.array(v.number()),
        examples: v.array(imageSchema),
      }),
    ),
    /** Only earlier releases wrote these two: a copy of `prepare`, and the import's warnings. */
    way: v.nullish(v.string()),
    notes: v.optional(v.array(messageSchema)),
  }),
});
export type StoredDataset = v.InferOutput<typeof dataSchema>;
