import { type ReadonlySignal, signal } from "@preact/signals-core";
import { createPreference } from "../preferences.ts";

export const LANGUAGE_NAMES = { en: "English", vi: "Tiếng Việt" } as const;
export type Language = keyof typeof LANGUAGE_NAMES;
export const LANGUAGES = Object.keys(LANGUAGE_NAMES) as Language[];

const savedLanguage = createPreference("localStorage", "language");

function detectLanguage(): Language {
  const candidates = [savedLanguage.get(), ...navigator.languages.map((tag) => tag.slice(0, 2))];
  return candidates.flatMap((code) => LANGUAGES.filter((known) => known === code))[0] ?? "en";
}

const selectedLanguage = signal(detectLanguage());
export const language: ReadonlySignal<Language> = selectedLanguage;

export function setLanguage(code: Language): void {
  selectedLanguage.value = code;
  savedLanguage.set(code);
}
