// Numbers, dates and lists in the current language.
import { language } from "./language.ts";

/** A percentage of fewer examples than this would suggest more precision than there is. */
export const MIN_COUNT_FOR_PERCENT = 5;
const SUPERSCRIPT_DIGITS = "⁰¹²³⁴⁵⁶⁷⁸⁹";

/** Constructing an `Intl.NumberFormat` is slow, so they are cached by language and options. */
const formatters = new Map<string, Intl.NumberFormat>();

function formatWithOptions(value: number, options: Intl.NumberFormatOptions): string {
  const key = language.value + JSON.stringify(options);
  const formatter = formatters.get(key) ?? new Intl.NumberFormat(language.value, options);
  formatters.set(key, formatter);
  return formatter.format(value);
}

function toSuperscript(exponent: string): string {
  return exponent.replace(/./g, (character) => SUPERSCRIPT_DIGITS[Number(character)] ?? "⁻");
}

/** Formats an integer in full, and any other number to `significantDigits`. */
export function formatNumber(value: number, significantDigits = 3): string {
  if (Number.isInteger(value) && Math.abs(value) < 1e12) {
    return formatWithOptions(value, { signDisplay: "negative" }); // no sign for -0
  }
  const isExtreme = Math.abs(value) < 1e-4 || Math.abs(value) >= 1e6;
  const text = formatWithOptions(value, {
    notation: isExtreme ? "scientific" : "standard",
    maximumSignificantDigits: significantDigits,
  });
  return text.replace(/E(.*)/, (_, exponent: string) => `×10${toSuperscript(exponent)}`);
}

/** Formats a number without rounding or grouping, so that it can be parsed again. */
export function formatExactNumber(value: number): string {
  return formatWithOptions(value, { useGrouping: false, maximumSignificantDigits: 15 });
}

/** Formats a `fraction` from 0 to 1 as a percentage. */
export function formatPercent(fraction: number, fractionDigits = 1): string {
  return formatWithOptions(fraction, {
    style: "percent",
    minimumFractionDigits: fractionDigits,
    maximumFractionDigits: fractionDigits,
  });
}

/** Formats a score as "90.0% (9/10)", or as "3/4" below `MIN_COUNT_FOR_PERCENT`. */
export function formatScore(correctCount: number, totalCount: number): string {
  const ratio = `${correctCount}/${totalCount}`;
  if (totalCount < MIN_COUNT_FOR_PERCENT) return ratio;
  return `${formatPercent(correctCount / totalCount)} (${ratio})`;
}

/** Formats `byteCount` in kB, or in MB from 1,000 kB. */
export function formatFileSize(byteCount: number): string {
  return byteCount < 1e6
    ? `${formatNumber(byteCount / 1e3)} kB`
    : `${formatNumber(byteCount / 1e6)} MB`;
}

/** Formats a `timestamp` in milliseconds since the Unix epoch. */
export function formatDateTime(timestamp: number): string {
  const options = { dateStyle: "medium", timeStyle: "short" } as const;
  return new Date(timestamp).toLocaleString(language.value, options);
}

export function formatList(items: readonly string[]): string {
  return new Intl.ListFormat(language.value).format(items);
}
