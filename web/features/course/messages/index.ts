import { language } from "../../../lib/i18n/language.ts";
import { createTranslator } from "../../../lib/i18n/translate.ts";
import en from "./en.json" with { type: "json" };
import vi from "./vi.json" with { type: "json" };

export const t = createTranslator({ en, vi });

/** Returns the template of a `key` that a chapter chooses at run time, if there is one. */
export function findMessage(key: string): string | undefined {
  const catalog: Partial<Record<string, string>> = { en, vi }[language.value];
  return catalog[key];
}
