// Converts between a program's output items and the outputs of nbformat.
import { formatError } from "../../../lib/i18n/translate.ts";
import { joinLines, type MimeBundle, type SavedOutput, splitLines } from "./notebook_format.ts";
import { formatTerminalText, type OutputItem } from "./output.ts";

/** Jupyter stores these MIME types as lists of lines. */
const TEXT_TYPE_PATTERN = /^text\/|\+xml$/;

function createStream(name: string, text: string): SavedOutput {
  return { name, output_type: "stream", text: splitLines(text) };
}

export function createDisplayData(bundle: Readonly<Record<string, string>>): SavedOutput {
  const entries = Object.entries(bundle).map(([mimeType, content]) => [
    mimeType,
    TEXT_TYPE_PATTERN.test(mimeType) ? splitLines(content) : content,
  ]);
  return { data: Object.fromEntries(entries), metadata: {}, output_type: "display_data" };
}

/** Returns `undefined` for a figure, which must be drawn first. */
export function toSavedOutput(
  item: OutputItem,
  executionCount: number | null,
): SavedOutput | undefined {
  switch (item.kind) {
    case "stream":
      return createStream(item.name, item.text);
    case "note":
      return createStream("stderr", `${formatError(item)}\n`);
    case "result": {
      const output = createDisplayData(item.data);
      if (!item.is_expression_value) return output;
      return { ...output, execution_count: executionCount, output_type: "execute_result" };
    }
    case "error": {
      const traceback = item.traceback ? item.traceback.trimEnd().split("\n") : [];
      const hint = item.hint && formatError(item.hint);
      if (hint && !item.traceback.includes(hint)) traceback.push(hint);
      return { ename: item.name, evalue: item.value, output_type: "error", traceback };
    }
    default:
      return undefined;
  }
}

/** Returns the item that displays a stream or an error, and `undefined` for any other output. */
export function toOutputItem(output: SavedOutput): OutputItem | undefined {
  if (output.output_type === "stream") {
    const name = output.name === "stderr" ? "stderr" : "stdout";
    return { kind: "stream", name, text: formatTerminalText(joinLines(output.text)) };
  }
  if (output.output_type !== "error") return undefined;
  const [name, value] = [joinLines(output.ename), joinLines(output.evalue)];
  const frames = Array.isArray(output.traceback) ? output.traceback.map(joinLines) : [];
  const traceback = formatTerminalText(frames.join("\n") || `${name}: ${value}`);
  return { kind: "error", name, value, traceback };
}

export function getMimeBundle({ data }: SavedOutput): MimeBundle {
  return data && typeof data === "object" ? (data as MimeBundle) : {};
}
