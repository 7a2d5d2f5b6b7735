// Schemas of the sandbox's replies, which a program can forge. Each is checked against the type
// that is generated from Python, and adds the constraints that rendering relies on.
import * as v from "valibot";
import { AppError } from "../../../lib/errors.ts";
import type {
  CompletionEntry,
  ProgramFigure,
  ProgramReply,
  ProgramResult,
  ProgramScore,
} from "../../../lib/worker/api.generated.ts";
import { plotFigureSchema } from "./figure_schema.ts";

type Schema<Output> = v.GenericSchema<unknown, Output>;

const count = v.pipe(v.number(), v.safeInteger(), v.minValue(0));
const nonNegativeNumber = v.pipe(v.number(), v.finite(), v.minValue(0));
const floats = v.instance(Float64Array);
const messageValues = v.record(v.string(), v.unknown());

export const figureSchema: Schema<ProgramFigure> = v.pipe(
  v.variant("kind", [
    plotFigureSchema,
    v.object({
      kind: v.literal("cost_chart"),
      id: count,
      epochs: floats,
      costs: floats,
      epoch_count: nonNegativeNumber,
    }),
  ]),
  v.check((figure) => figure.kind === "figure" || figure.epochs.length === figure.costs.length),
);

const messageFields = { code: v.string(), values: messageValues, message: v.string() };

export const inputItemSchema = v.object({ kind: v.literal("input"), prompt: v.string() });

const fileBytes = v.instance(Uint8Array<ArrayBuffer>);

export const fileItemSchema = v.object({
  kind: v.literal("file"),
  path: v.string(),
  bytes: v.undefinedable(fileBytes),
});

export const outputItemSchema = v.union([
  v.variant("kind", [
    v.object({
      kind: v.literal("stream"),
      name: v.picklist(["stdout", "stderr"]),
      text: v.string(),
    }),
    v.object({ kind: v.literal("note"), ...messageFields }),
    v.object({
      kind: v.literal("result"),
      data: v.record(v.string(), v.string()),
      is_expression_value: v.boolean(),
    }),
    v.object({ kind: v.literal("clear") }),
  ]),
  figureSchema,
]);

const resultSchema: Schema<ProgramResult> = v.object({
  traceback: v.undefinedable(
    v.object({
      name: v.string(),
      value: v.string(),
      text: v.string(),
      line: v.undefinedable(count),
      advice: v.undefinedable(v.object(messageFields)),
    }),
  ),
  verdict: v.undefinedable(v.object({ code: v.string(), values: messageValues })),
  networks: v.array(v.string()),
});

/** `applyFileChanges` validates the paths and the sizes. */
export const replySchema: Schema<ProgramReply> = v.object({
  result: resultSchema,
  file_changes: v.object({
    written: v.array(v.object({ path: v.string(), bytes: fileBytes })),
    deleted: v.array(v.string()),
  }),
});

export const scoreSchema: Schema<ProgramScore> = v.object({
  correct_count: count,
  example_count: count,
});

export const completionsSchema: Schema<Record<string, CompletionEntry[]>> = v.record(
  v.string(),
  v.array(v.object({ name: v.string(), signature: v.string(), summary: v.string() })),
);

export const modelFileSchema: Schema<Uint8Array> = v.instance(Uint8Array);

/** @throws {AppError} If `value` does not match `schema`. */
export function parseSandboxValue<Output>(schema: Schema<Output>, value: unknown): Output {
  const result = v.safeParse(schema, value);
  if (!result.success) throw new AppError({ code: "invalid_reply" });
  return result.output;
}
