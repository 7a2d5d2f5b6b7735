import { createTranslator } from "../../../../lib/i18n/translate.ts";
import en from "./en.json" with { type: "json" };
import vi from "./vi.json" with { type: "json" };

export const t = createTranslator({ en, vi });
