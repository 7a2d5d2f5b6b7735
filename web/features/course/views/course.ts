// The table of contents and the open chapter. This module is the entry of a chunk that is
// downloaded when Learn first opens.
import { keyed } from "lit/directives/keyed.js";
import { html, nothing, type TemplateResult } from "lit/html.js";
import { renderButton } from "../../../components/buttons.ts";
import { renderError, renderProgress } from "../../../components/feedback.ts";
import { tCommon } from "../../../lib/i18n/translate.ts";
import { getHref, route } from "../../../lib/router.ts";
import type { ChapterDescription } from "../../../lib/worker/api.generated.ts";
import { t } from "../messages/index.ts";
import { getExercise } from "../state/exercises.ts";
import { getFigure } from "../state/figures.ts";
import { selectedTerm, selectTerm } from "../state/glossary.ts";
import { countTasks, markChapterRead } from "../state/progress.ts";
// As text, because the bundler would merge a plain CSS import into the first screen's stylesheet.
import blockStyles from "../styles/blocks.css" with { type: "text" };
import chapterStyles from "../styles/chapter.css" with { type: "text" };
import { renderBlocks } from "./blocks.ts";
import { renderExercise } from "./exercise.ts";
import { renderExperiment } from "./experiment.ts";
import {
  type ChapterElement,
  type Fence,
  getChapterElements,
  getChapterTitle,
} from "./markdown.ts";

type Chapters = readonly ChapterDescription[];

const styleSheet = new CSSStyleSheet();
styleSheet.replaceSync(chapterStyles + blockStyles);
document.adoptedStyleSheets = [...document.adoptedStyleSheets, styleSheet];

function renderFigure(chapter: ChapterDescription, { name, texts }: Fence): TemplateResult {
  const figure = getFigure(chapter.name, name);
  const blocks = figure.blocks.value;
  const error = figure.error.value;
  const content =
    blocks &&
    renderBlocks(blocks, {
      texts,
      fields: chapter.figures[name],
      values: figure.values.value,
      onEvent: (event) => figure.dispatchEvent(event),
    });
  return html`<div class="live-figure" data-testid="live-figure" data-name=${name}>
    ${content ?? (error ? nothing : renderProgress(tCommon("run.loading")))}${renderError(error)}
  </div>`;
}

function renderElement(
  element: ChapterElement,
  chapter: ChapterDescription,
  chapters: Chapters,
): unknown {
  if (element.kind === "static") return element.template;
  const { kind, name, texts } = element;
  if (!Object.hasOwn(chapter[`${kind}s`], name)) {
    return html`<p class="message error">${t("chapter.undefined_name", { kind, name })}</p>`;
  }
  switch (kind) {
    case "figure":
      return renderFigure(chapter, element);
    case "experiment":
      return renderExperiment(chapter, element);
    case "exercise":
      return renderExercise(getExercise(chapter, name, chapters), texts);
  }
}

function renderContents(chapters: Chapters, openIndex: number): TemplateResult {
  const renderItem = (chapter: ChapterDescription, index: number) => {
    const { doneCount, taskCount } = countTasks(chapter);
    const isDone = doneCount === taskCount;
    const fraction = doneCount ? `${doneCount}/${taskCount}` : "";
    return html`<li>
      <a
        data-testid="chapter"
        data-done=${isDone}
        href=${getHref("learn", chapter.name)}
        aria-current=${index === openIndex ? "page" : nothing}
      >
        <b>${index + 1}</b>
        <span>${getChapterTitle(chapter)}</span>
        <small>${isDone ? "✓" : fraction}</small>
      </a>
    </li>`;
  };
  return html`<ol class="contents" aria-label=${t("chapter.contents")}>
    ${chapters.map(renderItem)}
  </ol>`;
}

function renderChapter(chapters: Chapters, index: number): TemplateResult {
  const chapter = chapters[index];
  const next = chapters.at(index + 1);
  const elements = getChapterElements(chapter, chapters.slice(0, index));
  return html`<article>
    ${elements.map((element) => renderElement(element, chapter, chapters))}
    <a
      class="button primary next-chapter"
      data-testid="next-chapter"
      href=${next ? getHref("learn", next.name) : getHref("train")}
      @click=${() => markChapterRead(chapter.name)}
    >${next ? t("chapter.next", { title: getChapterTitle(next) }) : t("chapter.finish")}</a>
  </article>`;
}

function renderDefinition(): TemplateResult | typeof nothing {
  const term = selectedTerm.value;
  if (!term) return nothing;
  const options = { className: "small", ariaLabel: tCommon("dismiss") };
  return html`<div class="message banner">
    <p data-testid="definition"><b>${term.name}:</b> ${term.definition}</p>
    ${renderButton("×", () => selectTerm(undefined), options)}
  </div>`;
}

/** Renders the chapter that the route names, or else the first of `chapters`. */
export function renderCourse(chapters: Chapters): TemplateResult {
  const index = Math.max(
    0,
    chapters.findIndex(({ name }) => name === route.value.part),
  );
  return html`<div class="course">
    ${renderContents(chapters, index)}
    ${keyed(index, renderChapter(chapters, index))}
    <div class="definition" role="status">${renderDefinition()}</div>
  </div>`;
}
