// Applies the labels that the user gave to a reading.
import type { ReadingResult, SymbolResult } from "../../../lib/worker/api.generated.ts";

/** The label of a mark that is not a symbol. It is omitted from the text. */
export const NO_SYMBOL_LABEL = "∅";

export interface Corrections {
  /** The label of the whole input, which replaces its text. */
  wholeLabel?: string;
  labelsByIndex: Readonly<Record<number, string>>;
}

export interface CorrectedSymbol extends SymbolResult {
  /** The user's label. `label` remains the network's. */
  correctedLabel?: string;
}

export interface CorrectedReading extends ReadingResult {
  symbols: CorrectedSymbol[];
}

/** Returns `corrections` with `label` for one symbol, or for the whole input without an index. */
export function addCorrection(
  corrections: Corrections | undefined,
  symbolIndex: number | undefined,
  label: string,
): Corrections {
  if (symbolIndex === undefined) return { wholeLabel: label, labelsByIndex: {} };
  return { labelsByIndex: { ...corrections?.labelsByIndex, [symbolIndex]: label } };
}

/** Splits `items`, one for each symbol in reading order, into rows of `rowLengths`. */
export function splitIntoRows<Item>(items: readonly Item[], rowLengths: number[]): Item[][] {
  const remaining = [...items];
  return rowLengths.map((length) => remaining.splice(0, length));
}

function formatSymbol({ follows_space, correctedLabel, label }: CorrectedSymbol): string {
  return (follows_space ? " " : "") + (correctedLabel ?? label);
}

export function applyCorrections(
  reading: ReadingResult,
  { wholeLabel, labelsByIndex }: Corrections,
): CorrectedReading {
  const symbols = reading.symbols.map((symbol, index): CorrectedSymbol => {
    const correctedLabel = labelsByIndex[index] ?? wholeLabel;
    return correctedLabel ? { ...symbol, correctedLabel, doubtful: false } : symbol;
  });
  const rows = splitIntoRows(symbols.map(formatSymbol), reading.row_lengths);
  const text = wholeLabel ?? rows.map((row) => row.join("")).join("\n");
  return { ...reading, symbols, text: text.replaceAll(NO_SYMBOL_LABEL, "") };
}
