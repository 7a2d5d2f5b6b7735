import * as v from "valibot";
import { settingValueSchema } from "./common.ts";

/** One tab's controls. */
export const workspaceSchema = v.object({
  /** The values as typed, which need not be valid: `eta` can be the string "0,02". */
  settings: v.optional(v.record(v.string(), v.nullish(settingValueSchema))),
  preset: v.optional(v.string()),
  /** "mnist", or the id of a `data` record. */
  data: v.optional(v.string()),
  /** The id of the open `run` record. */
  run: v.optional(v.string()),
  /** The key of the network that is selected for predictions. */
  network: v.optional(v.string()),
  /** Whether the diagram shows the untrained network that Start trains. */
  showsDraft: v.optional(v.boolean()),
});
export type StoredWorkspace = v.InferOutput<typeof workspaceSchema>;
