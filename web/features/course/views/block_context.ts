import type {
  FieldDescription,
  FigureEvent,
  FigureSnapshot,
} from "../../../lib/worker/api.generated.ts";
import type { FenceTexts } from "./fence_texts.ts";

/** What a block needs from its figure. The blocks of an experiment have only `texts`. */
export interface BlockContext {
  texts: FenceTexts;
  fields?: readonly FieldDescription[];
  values?: FigureSnapshot["values"];
  onEvent?: (event: FigureEvent) => void;
}
