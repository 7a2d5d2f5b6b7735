// Formats rows of numbers for pasting into a spreadsheet.

/** No leading zeros and at most 15 integer digits, both of which a spreadsheet would alter. */
const PLAIN_NUMBER_PATTERN = /^-?(0|[1-9]\d{0,14})?([.,]\d+)?$/;

function splitIntoCells(text: string): string[][] {
  const lines = text.trim().split("\n");
  return lines.map((line) => line.trim().split(/\s+/));
}

/** Marks anything but a plain number as text, so that it cannot become a formula or a date. */
function escapeCell(cell: string): string {
  return PLAIN_NUMBER_PATTERN.test(cell) && cell !== "-" ? cell : `'${cell}`;
}

/** Converts lines of space-separated numbers to tab-separated cells. */
export function formatAsCells(text: string): string {
  const rows = splitIntoCells(text).map((cells) => cells.map(escapeCell).join("\t"));
  return rows.join("\n");
}

/** Whether the lines of `text` have different numbers of cells. */
export function hasUnequalRows(text: string): boolean {
  return new Set(splitIntoCells(text).map((cells) => cells.length)).size > 1;
}
