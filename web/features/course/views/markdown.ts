// Renders a chapter's Markdown as templates. No part of it is ever interpreted as HTML.
import { html, nothing, type TemplateResult } from "lit/html.js";
import { Lexer, Marked, type MarkedToken, type Token, type Tokens } from "marked";
import { renderFormula, renderInlineFormula } from "../../../components/formula.ts";
import { renderScrollArea } from "../../../components/table.ts";
import { language } from "../../../lib/i18n/language.ts";
import type { ChapterDescription, SourceExcerpt } from "../../../lib/worker/api.generated.ts";
import { extractTerms, selectTerm, splitAtTerms, type Term } from "../state/glossary.ts";
import { FenceTexts } from "./fence_texts.ts";

const FENCE_KINDS = ["figure", "experiment", "exercise"] as const;

/** A fenced block that embeds something interactive from the chapter's Python. */
export interface Fence {
  kind: (typeof FENCE_KINDS)[number];
  name: string;
  texts: FenceTexts;
}

export type ChapterElement = Fence | { kind: "static"; template: unknown };

type MathToken = { type: "math"; raw: string };

const markdown = new Marked({
  extensions: [
    {
      name: "math",
      level: "inline",
      start: (text) => text.indexOf("$"),
      tokenizer(text): MathToken | undefined {
        const raw = text.match(/^\$[^$]+\$/)?.[0];
        return raw ? { type: "math", raw } : undefined;
      },
    },
  ],
});

/** `Token` allows any extension's tokens, which prevents narrowing. `markdown` has only one. */
function narrowToken(token: Token): MarkedToken | MathToken {
  return token as MarkedToken | MathToken;
}

function getMarkdown({ texts }: ChapterDescription): string {
  return texts[language.value] ?? texts.en ?? Object.values(texts)[0];
}

export function getChapterTitle(chapter: ChapterDescription): string {
  return getMarkdown(chapter).match(/^# (.*)/m)?.[1] ?? chapter.name;
}

function renderTermButton(text: string, term: Term, className = ""): TemplateResult {
  return html`<button
    type="button"
    class="term ${className}"
    data-testid="term"
    @click=${() => selectTerm(term)}
  >${text}</button>`;
}

function renderLink({ text, title, href, tokens }: Tokens.Link): unknown {
  if (title) return renderTermButton(text, { name: text, definition: title }, "defining");
  return /^(#|https?:)/.test(href) ? html`<a href=${href}>${text}</a>` : renderTokens(tokens);
}

/** The first mention of each of `remainingTerms` becomes a button that shows its definition. */
function renderTokens(tokens: readonly Token[], remainingTerms = new Set<Term>()): unknown[] {
  return tokens.map(narrowToken).map((token) => {
    switch (token.type) {
      case "math":
        return renderInlineFormula(token.raw.slice(1, -1));
      case "codespan":
        return html`<code>${token.text}</code>`;
      case "strong":
        return html`<b>${renderTokens(token.tokens)}</b>`;
      case "em":
        return html`<i>${renderTokens(token.tokens)}</i>`;
      case "link":
        return renderLink(token);
    }
    if ("tokens" in token && token.tokens) return renderTokens(token.tokens, remainingTerms);
    return splitAtTerms("text" in token ? token.text : token.raw, remainingTerms).map((span) =>
      typeof span === "string" ? span : renderTermButton(span.text, span.term),
    );
  });
}

/** Renders one line of Markdown, which may hold code, TeX and emphasis. */
export function renderInlineMarkdown(text: string): unknown[] {
  return renderTokens(Lexer.lexInline(text, markdown.defaults));
}

export function renderListing(label: string, code: string): TemplateResult {
  return renderScrollArea(label, html`<pre>${code}</pre>`, "listing");
}

function renderSource({ file, text }: SourceExcerpt, isFolded: boolean): TemplateResult {
  const listing = renderListing(file, text);
  return isFolded
    ? html`<details><summary>${file}</summary>${listing}</details>`
    : html`<div class="source"><p class="note">${file}</p>${listing}</div>`;
}

function parseCodeBlock(
  { lang = "", text }: Tokens.Code,
  chapter: ChapterDescription,
): ChapterElement {
  const [keyword, name, option] = lang.split(/\s+/);
  const kind = FENCE_KINDS.find((fenceKind) => fenceKind === keyword);
  if (kind) return { kind, name, texts: new FenceTexts(text) };
  const source = keyword === "source" && chapter.sources[name];
  const template = source
    ? renderSource(source, option === "folded")
    : renderListing("Python", text);
  return { kind: "static", template };
}

function renderProse(token: MarkedToken | MathToken, remainingTerms: Set<Term>): unknown {
  if (token.type === "heading") {
    return token.depth > 1
      ? html`<h3>${renderTokens(token.tokens)}</h3>`
      : html`<h2>${token.text}</h2>`;
  }
  if (token.type === "list") {
    const items = token.items.map(
      ({ tokens }) => html`<li>${renderTokens(tokens, remainingTerms)}</li>`,
    );
    return token.ordered ? html`<ol>${items}</ol>` : html`<ul>${items}</ul>`;
  }
  if (!("text" in token)) return nothing;
  if (token.text.startsWith("$$")) return renderFormula(token.text.replaceAll("$$", ""));
  return html`<p>${renderTokens([token], remainingTerms)}</p>`;
}

function parseChapter(chapter: ChapterDescription, terms: readonly Term[]): ChapterElement[] {
  const tokens = markdown.lexer(getMarkdown(chapter).replaceAll("\r", ""));
  let remainingTerms = new Set(terms);
  return tokens.map(narrowToken).map((token) => {
    if (token.type === "code") return parseCodeBlock(token, chapter);
    if (token.type === "heading") remainingTerms = new Set(terms); // once in each section
    return { kind: "static", template: renderProse(token, remainingTerms) };
  });
}

const elementCache = new Map<string, ChapterElement[]>();

/** Returns `chapter` in the current language, with the terms of `earlierChapters` marked in it. */
export function getChapterElements(
  chapter: ChapterDescription,
  earlierChapters: readonly ChapterDescription[],
): ChapterElement[] {
  const key = `${chapter.name} ${language.value}`;
  const elements =
    elementCache.get(key) ??
    parseChapter(chapter, extractTerms(earlierChapters.map(getMarkdown).join("\n")));
  elementCache.set(key, elements);
  return elements;
}
