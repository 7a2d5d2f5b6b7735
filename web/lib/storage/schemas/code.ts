import * as v from "valibot";

/** Source text by program name. */
export const codeSchema = v.record(v.string(), v.string());
