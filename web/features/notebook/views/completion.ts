// Completion of digitlab's and NumPy's names, and the signature of the call at the cursor.
import type { CompletionSource } from "@codemirror/autocomplete";
import type { CompletionEntry } from "../../../lib/worker/api.generated.ts";
import type { Completions } from "../state/sandbox.ts";

/** In characters, so that the list fits on a phone. */
const MAX_SIGNATURE_LENGTH = 50;
const NAMESPACE_ALIASES = new Map([
  ["", "digitlab"],
  ["numpy", "np"],
  ["digitlab.data_loader", "data_loader"],
]);
const CLOSED_PARENTHESES_PATTERN = /\([^()]*\)/g;

function listEntries(completions: Completions | undefined, prefix: string): CompletionEntry[] {
  const namespace = NAMESPACE_ALIASES.get(prefix) ?? prefix;
  return completions && Object.hasOwn(completions, namespace) ? completions[namespace] : [];
}

export function createCompletionSource(
  getCompletions: () => Completions | undefined,
): CompletionSource {
  return (context) => {
    const dottedName = context.matchBefore(/[\w.]+/)?.text ?? "";
    if (!/^[A-Za-z]/.test(dottedName)) return null;
    const [, prefix = "", partialName = dottedName] = dottedName.match(/^(.*)\.(\w*)$/) ?? [];
    const options = listEntries(getCompletions(), prefix).map(({ name, signature, summary }) => ({
      label: name,
      detail: signature.slice(0, MAX_SIGNATURE_LENGTH),
      info: summary || undefined,
    }));
    return { from: context.pos - partialName.length, options, validFor: /^\w*$/ };
  };
}

/** Returns the signature and summary of the innermost call that is open at the end of `code`. */
export function describeOpenCall(completions: Completions | undefined, code: string): string {
  let openCode = code;
  while (openCode.search(CLOSED_PARENTHESES_PATTERN) >= 0) {
    openCode = openCode.replace(CLOSED_PARENTHESES_PATTERN, "");
  }
  const [, prefix = "", name] = openCode.match(/(?:([\w.]+)\.)?(\w+)\([^(]*$/) ?? [];
  const entry = listEntries(completions, prefix).find((candidate) => candidate.name === name);
  return entry?.signature ? `${name}${entry.signature}  ${entry.summary}` : "";
}
