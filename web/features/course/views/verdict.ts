// The text of an exercise's verdict.
import type { MessageValues } from "../../../lib/errors.ts";
import { language } from "../../../lib/i18n/language.ts";
import { interpolate } from "../../../lib/i18n/translate.ts";
import { findMessage } from "../messages/index.ts";
import type { FenceTexts } from "./fence_texts.ts";

/** Python formats these numbers with just enough digits to differ, so they are not rounded here. */
function localizeDecimalPoint(value: unknown): unknown {
  if (language.value !== "vi" || typeof value !== "string") return value;
  return value.replace(/^(-?\d+)\.(?=\d)/, "$1,");
}

/**
 * Formats the verdict `code`, followed by the explanation of `values.mistake` if there is one.
 * A text in the exercise's fence takes precedence over the page's message.
 */
export function formatVerdict(code: string, values: MessageValues, texts: FenceTexts): string {
  const localizedValues = {
    ...values,
    actual: localizeDecimalPoint(values.actual),
    expected: localizeDecimalPoint(values.expected),
  };
  const formatSentence = (prefix: "verdict" | "mistake", key: string) =>
    interpolate(texts.getAll(key)[0] ?? findMessage(`${prefix}.${key}`) ?? key, localizedValues);
  const verdict = formatSentence("verdict", code);
  return values.mistake
    ? `${verdict} ${formatSentence("mistake", String(values.mistake))}`
    : verdict;
}
