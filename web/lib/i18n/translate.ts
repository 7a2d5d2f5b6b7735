// Messages in the current language. The Vietnamese is model-made.
//
// Each feature has its own catalogs and its own typed `t`, so a key that does not exist is a type
// error. Keys that Python chooses at run time, `error.*` and `term.*`, are looked up in all
// catalogs.
import { isDeploymentOutdated } from "../deployment.ts";
import type { ErrorInfo, MessageValues } from "../errors.ts";
import { formatNumber } from "./format.ts";
import { LANGUAGES, type Language, language } from "./language.ts";
import en from "./messages/en.json" with { type: "json" };
import vi from "./messages/vi.json" with { type: "json" };

type Catalog = Record<string, string>;
export type Translator<Key extends string> = (key: Key, values?: MessageValues) => string;

/** Matches TeX between dollar signs, `{name}` and `{name|singular|plural}`. */
const PLACEHOLDER_PATTERN = /\$.*?\$|\{(\w+)(?:\|(.*?)\|(.*?))?\}/g;
const RUNTIME_KEY_PATTERN = /^(error|term)\./;

const runtimeMessages: Record<Language, Catalog> = { en: {}, vi: {} };

/** Fills in the placeholders of `template`. Braces inside TeX are left as they are. */
export function interpolate(template: string, values: MessageValues = {}): string {
  return template.replace(
    PLACEHOLDER_PATTERN,
    (match, name?: string, singular = "", plural?: string) => {
      if (!name) return match;
      const value = values[name];
      if (plural) return value === 1 ? singular : plural;
      return typeof value === "number" ? formatNumber(value) : String(value);
    },
  );
}

/**
 * Returns the `t` function of a feature, and registers its `error.*` and `term.*` messages.
 * The Vietnamese catalog must have every English key. It also has the errors that Python raises,
 * whose English text is in the Python source.
 */
export function createTranslator<Key extends string>(catalogs: {
  en: Record<Key, string>;
  vi: Record<NoInfer<Key>, string>;
}): Translator<Key> {
  for (const code of LANGUAGES) {
    for (const [key, template] of Object.entries<string>(catalogs[code])) {
      if (RUNTIME_KEY_PATTERN.test(key)) runtimeMessages[code][key] = template;
    }
  }
  return (key, values) => interpolate(catalogs[language.value][key], values);
}

/** Translates the messages that several features share, such as "Delete". */
export const tCommon = createTranslator({ en, vi });

/** Translates an identifier from Python, such as "leaky_relu". An unknown one is returned as is. */
export function translateTerm(term: string): string {
  return runtimeMessages[language.value][`term.${term}`] ?? term;
}

/** Describes a failed download by its contents, without the hash in its `fileName`. */
function formatDownloadError(code: "file_missing" | "file_damaged", fileName: string): string {
  const [asset] = fileName.split(/[-.]/);
  if (code === "file_missing" && isDeploymentOutdated.value) return tCommon("error.site_updated");
  if (code === "file_missing" && asset === "mnist") {
    return tCommon("error.mnist_not_stored", { count: SITE.bundled });
  }
  const key = `asset.${asset}`;
  const description =
    key in en ? tCommon(key as keyof typeof en) : tCommon("asset.other", { asset });
  return tCommon(`error.${code}`, { file: description });
}

/** Returns the message of `error` in the current language. */
export function formatError({ code, values = {}, message }: ErrorInfo): string {
  if (code === "file_missing" || code === "file_damaged") {
    return formatDownloadError(code, String(values.file));
  }
  const template = runtimeMessages[language.value][`error.${code}`];
  if (!template) return message ?? code;
  const namesSetting = /_range$|^choice$|^ambiguous_number$/.test(code);
  if (!namesSetting) return interpolate(template, values);
  return interpolate(template, { ...values, name: translateTerm(String(values.name)) });
}
