import * as v from "valibot";

/** A directory tree in Code. Its files are `file` and `code` records that name its id. */
export const projectSchema = v.object({});

/** A file of a project, as it was opened or as a program wrote it. `size` is in bytes. */
export const fileSchema = v.object({ project: v.string(), path: v.string(), size: v.number() });
