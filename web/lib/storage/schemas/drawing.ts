import * as v from "valibot";
import { strokesSchema } from "./common.ts";

/** One tab's canvas. */
export const drawingSchema = v.object({ strokes: strokesSchema });
export type StoredDrawing = v.InferOutput<typeof drawingSchema>;
