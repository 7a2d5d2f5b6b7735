// The terms that chapters define as [term](# "definition"), and the one that the learner selected.
import { type ReadonlySignal, signal } from "@preact/signals-core";

export interface Term {
  name: string;
  definition: string;
}

export interface TermMention {
  text: string;
  term: Term;
}

const DEFINITION_PATTERN = /\[([^\]]+)\]\(# "([^"]+)"\)/g;

const term = signal<Term | undefined>(undefined);
export const selectedTerm: ReadonlySignal<Term | undefined> = term;

export function selectTerm(newTerm: Term | undefined): void {
  term.value = newTerm;
}

addEventListener("hashchange", () => selectTerm(undefined));
addEventListener("keydown", ({ key }) => {
  if (key === "Escape") selectTerm(undefined);
});

/** Returns the terms that `markdown` defines, longest first, so "hidden layer" precedes "layer". */
export function extractTerms(markdown: string): Term[] {
  return [...markdown.matchAll(DEFINITION_PATTERN)]
    .map(([, name, definition]) => ({ name: name.replace(/\s+/g, " "), definition }))
    .sort((first, second) => second.name.length - first.name.length);
}

/**
 * Splits `text` at the first mention of each of `remainingTerms`, as a whole word in any case,
 * singular or plural. Each term that is found is deleted from `remainingTerms`.
 */
export function splitAtTerms(text: string, remainingTerms: Set<Term>): (string | TermMention)[] {
  for (const candidate of remainingTerms) {
    const stem = candidate.name.replace(/s$/, "").replace(/[^\p{L}\p{N}]/gu, "[^\\p{L}]");
    const match = new RegExp(`(^|[^\\p{L}])(${stem}s?)(?!\\p{L})`, "iu").exec(text);
    if (!match) continue;
    remainingTerms.delete(candidate);
    const [, separator, mention] = match;
    const start = match.index + separator.length;
    return [
      ...splitAtTerms(text.slice(0, start), remainingTerms),
      { text: mention, term: candidate },
      ...splitAtTerms(text.slice(start + mention.length), remainingTerms),
    ];
  }
  return [text];
}
