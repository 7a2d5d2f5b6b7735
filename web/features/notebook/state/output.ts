// A program's output: printed text, notes, values, figures and errors, in order.
import * as v from "valibot";
import type {
  NoteItem,
  ProgramFigure,
  ProgramTraceback,
  ResultItem,
} from "../../../lib/worker/api.generated.ts";
import type { StreamItem } from "../../../lib/worker/protocol.ts";
import { outputItemSchema } from "./reply_schemas.ts";

/** In characters, for each block of text. Earlier lines are dropped. */
const MAX_TEXT_LENGTH = 30_000;
/** In characters, for all items together. Earlier items are dropped. */
const MAX_TOTAL_TEXT_LENGTH = 150_000;
const MAX_ITEM_COUNT = 120;
const TRUNCATION_MARKER = "…\n";
const TRUNCATION_ITEM: StreamItem = { kind: "stream", name: "stdout", text: TRUNCATION_MARKER };
const ANSI_SEQUENCE_PATTERN = /\p{Cc}(?<![\t\n\r])\[[\d;?]*[A-Za-z]/gu;

export interface ErrorItem {
  kind: "error";
  name: string;
  value: string;
  /** Empty if the page, and not the program, ended the run. */
  traceback: string;
  /** From 1. */
  line?: number | undefined;
  hint?: ProgramTraceback["advice"];
}

export type OutputItem =
  StreamItem | NoteItem | ResultItem | ErrorItem | ProgramFigure | { kind: "invalid" };

export function createErrorItem({ name, value, text, line, advice }: ProgramTraceback): ErrorItem {
  return { kind: "error", name, value, traceback: text, line, hint: advice };
}

/** Applies carriage returns, removes escape sequences, and limits the length. */
export function formatTerminalText(printedText: string): string {
  const text = printedText
    .replace(ANSI_SEQUENCE_PATTERN, "")
    .split("\n")
    .map((line) => {
      // A trailing carriage return stays, so that it applies to the text that is printed next.
      const lastText = line.split("\r").findLast(Boolean) ?? "";
      return line.endsWith("\r") ? `${lastText}\r` : lastText;
    })
    .join("\n")
    .replaceAll("\r\n", "\n");
  if (text.length <= MAX_TEXT_LENGTH) return text;
  return TRUNCATION_MARKER + text.slice(-MAX_TEXT_LENGTH).replace(/^.*\n(?=.)/, "");
}

/** Returns a key that is equal for successive drawings of one figure. Other items have none. */
function getReplacementKey(item: OutputItem): string | undefined {
  if (item.kind === "figure" || item.kind === "cost_chart") return `${item.kind} ${item.id}`;
  return item.kind === "invalid" ? item.kind : undefined;
}

function getTextLength(item: OutputItem): number {
  if (item.kind === "stream") return item.text.length;
  return item.kind === "result" ? (item.data["text/plain"]?.length ?? 0) : 0;
}

/** Replaces the earliest items with a marker, if there are too many or their text is too long. */
function limitOutput(items: OutputItem[]): OutputItem[] {
  let textLength = 0;
  const lastExcessIndex = items.findLastIndex((item) => {
    textLength += getTextLength(item);
    return textLength > MAX_TOTAL_TEXT_LENGTH;
  });
  if (lastExcessIndex < 0 && items.length <= MAX_ITEM_COUNT) return items;
  return [TRUNCATION_ITEM, ...items.slice(lastExcessIndex + 1).slice(1 - MAX_ITEM_COUNT)];
}

function appendText(output: readonly OutputItem[], item: StreamItem): OutputItem[] {
  const lastItem = output.at(-1);
  return lastItem?.kind === "stream" && lastItem.name === item.name
    ? output.with(-1, { ...item, text: formatTerminalText(lastItem.text + item.text) })
    : [...output, { ...item, text: formatTerminalText(item.text) }];
}

/**
 * Returns `output` with an item from the sandbox. Text joins the preceding text of its stream, a
 * redrawn figure replaces its previous drawing, and anything malformed becomes an `invalid` item.
 */
export function addOutputItem(output: readonly OutputItem[], untrustedItem: unknown): OutputItem[] {
  const parsed = v.safeParse(outputItemSchema, untrustedItem);
  const item = parsed.success ? parsed.output : { kind: "invalid" as const };
  if (item.kind === "clear") return [];
  if (item.kind === "stream") return limitOutput(appendText(output, item));
  const key = getReplacementKey(item);
  const index = key ? output.findIndex((other) => getReplacementKey(other) === key) : -1;
  return index < 0 ? limitOutput([...output, item]) : output.with(index, item);
}

/** Returns all that was printed to stdout. */
export function getPrintedText(output: readonly OutputItem[]): string {
  return output
    .map((item) => (item.kind === "stream" && item.name === "stdout" ? item.text : ""))
    .join("");
}
