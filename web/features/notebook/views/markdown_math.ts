// Extracts TeX before Markdown is parsed, as Jupyter does, so that `_`, `*` and `|` stay TeX.

export interface MathSpan {
  /** The text in the cell, with its delimiters. */
  raw: string;
  tex: string;
  isDisplay: boolean;
}

/** An index into the extracted spans, between two private-use characters. */
export const MATH_PLACEHOLDER_PATTERN = /\uE000(\d+)\uE001/;

/** Any character, unless a blank line starts at it: no span crosses a paragraph's end. */
const IN_PARAGRAPH = String.raw`(?:(?!\n\s*\n)[^])`;
const TOKEN_PATTERN = new RegExp(
  [
    /^ *(?<fence>`{3,}|~{3,})[^`\n]*\n[\s\S]*?^ *\k<fence>/.source,
    `(?<ticks>\`+)${IN_PARAGRAPH}+?\\k<ticks>`,
    /\\\$/.source,
    /\$\$(?<display>[\s\S]+?)\$\$/.source,
    String.raw`\\\\\[(?<bracketed>${IN_PARAGRAPH}+?)\\\\\]`,
    String.raw`\\\\\((?<parenthesized>${IN_PARAGRAPH}+?)\\\\\)`,
    /(?<environment>\\begin\{(?<name>[a-z]+\*?)\}[\s\S]*?\\end\{\k<name>\})/.source,
    String.raw`\$(?<inline>(?:\\[^]|(?![$\\])${IN_PARAGRAPH})+)\$`,
  ].join("|"),
  "gm",
);

/** Replaces MathJax's `eqnarray` and `\mbox`, which Temml lacks. A `\label` would set an `id`. */
function adaptToTemml(tex: string): string {
  const adapted = tex.replace(/\\mbox\b/g, "\\text").replace(/\\label\s*\{[^}]*\}/g, "");
  if (!adapted.includes("{eqnarray")) return adapted;
  return adapted.replace(/\{eqnarray\*?\}/g, "{align*}").replace(/&([^&\n]{0,12})&/g, "&$1");
}

/** Returns `source` with a placeholder for each formula outside code, and the formulas. */
export function extractMath(source: string): { markdown: string; spans: MathSpan[] } {
  const spans: MathSpan[] = [];
  const markdown = source.replace(TOKEN_PATTERN, (raw, ...matchDetails) => {
    const groups: Record<string, string | undefined> = matchDetails.at(-1);
    const displayTex = groups.display ?? groups.bracketed ?? groups.environment;
    const tex = displayTex ?? groups.inline ?? groups.parenthesized;
    if (tex === undefined) return raw;
    // These environments are an error outside display mode.
    const isDisplay =
      displayTex !== undefined || /\\begin\{(align|eqnarray|equation|gather)\*?\}/.test(tex);
    spans.push({ raw, tex: adaptToTemml(tex), isDisplay });
    return `\uE000${spans.length - 1}\uE001`;
  });
  return { markdown, spans };
}
