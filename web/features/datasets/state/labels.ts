// Pure functions on labels and drawings.
import type { Drawing } from "./serialization.ts";

/**
 * Returns the label that the user means by `text`, or "" if it is blank. As in imported files,
 * "07" and "7.0" are "7", and "Cat" is the known "cat", but single letters keep their case.
 */
export function normalizeLabel(text: string, knownLabels: readonly string[]): string {
  const label = text
    .trim()
    .replace(/\s+/g, " ")
    .normalize()
    .replace(/^0*(\d+)([.,]0*)?$/, "$1");
  const isCaseVariant = (known: string) =>
    known.length > 1 && known.toLowerCase() === label.toLowerCase();
  return knownLabels.find(isCaseVariant) ?? label;
}

/** Returns whether two drawings label the same strokes or pixels, so that one replaces the other. */
export function isSameExample(drawing: Drawing, other: Drawing): boolean {
  if (!drawing.strokes) return String(drawing.image.pixels) === String(other.image.pixels);
  const doSymbolsOverlap =
    drawing.symbolIndex === other.symbolIndex ||
    drawing.symbolIndex === undefined ||
    other.symbolIndex === undefined;
  return doSymbolsOverlap && JSON.stringify(drawing.strokes) === JSON.stringify(other.strokes);
}
