import * as v from "valibot";

/** A network that was opened, sent from a program or fine-tuned. Its file holds everything. */
export const modelSchema = v.object({});
