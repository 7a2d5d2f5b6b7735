import type { MessageValues } from "../../../lib/errors.ts";
import { interpolate, translateTerm } from "../../../lib/i18n/translate.ts";
import { findMessage } from "../messages/index.ts";

/** The lines `key: text` in a fence of a chapter. An indented line continues the previous one. */
export class FenceTexts {
  readonly #body: string;
  readonly #defaultValues: MessageValues;
  readonly #entries: { key: string; text: string }[];

  constructor(body: string, defaultValues: MessageValues = {}) {
    this.#body = body;
    this.#defaultValues = defaultValues;
    const matches = body.replace(/\n +/g, " ").matchAll(/^(.+?): (.*)/gm);
    this.#entries = [...matches].map(([, key, text]) => ({ key, text }));
  }

  /** Returns a copy in which every text can use `defaultValues` as placeholders. */
  bindValues(defaultValues: MessageValues): FenceTexts {
    return new FenceTexts(this.#body, defaultValues);
  }

  /** Returns every text of a `key` that may repeat, such as "hint". */
  getAll(key: string): string[] {
    return this.#entries.filter((entry) => entry.key === key).map(({ text }) => text);
  }

  /**
   * Returns the text of `key` with its placeholders filled in. If the fence has none, it is the
   * course's default label, a term of the page, or `key` itself.
   */
  formatText(key: string, values?: MessageValues): string {
    const template = this.getAll(key)[0] ?? findMessage(`label.${key}`) ?? translateTerm(key);
    return interpolate(template, { ...this.#defaultValues, ...values });
  }
}
