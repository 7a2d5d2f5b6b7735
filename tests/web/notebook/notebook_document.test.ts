import assert from "node:assert/strict";
import { test } from "node:test";
import { signal } from "@preact/signals-core";
import temml from "temml";
import { NotebookDocument } from "../../../web/features/notebook/state/notebook_document.ts";
import { joinLines } from "../../../web/features/notebook/state/notebook_format.ts";
import { extractMath } from "../../../web/features/notebook/views/markdown_math.ts";

function openNotebook(initialText: string) {
  const text = signal(initialText);
  const notebook = new NotebookDocument({
    projectId: "project",
    path: "a.ipynb",
    getText: () => text.value,
    saveText: (savedText) => {
      text.value = savedText;
    },
  });
  const getSavedSources = () =>
    JSON.parse(text.value).cells.map(({ source }: { source: unknown }) => joinLines(source));
  return { notebook, text, getSavedSources };
}

function createNotebookText(...sources: string[]) {
  const cells = sources.map((source) => ({ cell_type: "code", source }));
  return JSON.stringify({ cells, nbformat: 4, nbformat_minor: 2 });
}

test("each editing action is saved, and deletions are undone in reverse order", () => {
  const { notebook, getSavedSources } = openNotebook(createNotebookText("a", "b", "c"));
  notebook.moveSelectedCell(-1);
  notebook.moveSelectedCell(1);
  assert.deepEqual(getSavedSources(), ["b", "a", "c"]);
  notebook.insertCell("below", "code", "edit");
  notebook.setSource(notebook.cells[notebook.selectedIndex].id, "d\ne");
  assert.deepEqual(getSavedSources(), ["b", "a", "d\ne", "c"]);
  for (let count = 0; count < 3; count++) notebook.deleteSelectedCell();
  assert.deepEqual(getSavedSources(), ["b"]);
  while (notebook.canUndoDeletion) notebook.undoDeletion();
  assert.deepEqual(getSavedSources(), ["b", "a", "d\ne", "c"]);
});

test("the cells follow a change that another tab makes to the file", () => {
  const { notebook, text } = openNotebook(createNotebookText("a"));
  notebook.setSource(notebook.cells[0].id, "b");
  text.value = createNotebookText("c", "d");
  assert.deepEqual(
    notebook.cells.map(({ source }) => source),
    ["c", "d"],
  );
});

test("an integer beyond 2 ** 53 in the metadata retains its digits", () => {
  const metadata = '"metadata": {"seed": 12345678901234567891}';
  const { notebook, text } = openNotebook(`\uFEFF{"cells": [], ${metadata}, "nbformat": 4}`);
  notebook.insertCell("below", "code", "edit");
  assert.match(text.value, /"seed": 12345678901234567891\n/);
});

for (const [code, damagedText] of [
  ["notebook_not_json", createNotebookText("a").slice(0, -5)],
  ["notebook_is_html", "\n<!DOCTYPE html><html></html>"],
  ["notebook_version", '{"nbformat": 3, "worksheets": []}'],
  ["notebook_invalid_field", '{"nbformat": 4, "cells": [{"cell_type": "code", "source": 1}]}'],
  ["notebook_invalid_field", "null"],
]) {
  test(`${code} is reported, and the file is not overwritten`, () => {
    const { notebook, text } = openNotebook(damagedText);
    assert.equal(notebook.content.value.error?.code, code);
    notebook.insertCell("below", "code", "edit");
    assert.equal(text.value, damagedText);
  });
}

test("TeX is extracted with Jupyter's delimiters, and not from code or across paragraphs", () => {
  const environment = "\\begin{align}a &= b\\end{align}";
  const cases: [string, string[]][] = [
    ["$a_1 * b_2$ and $$\nx\n- y\n$$", ["a_1 * b_2", "\nx\n- y\n"]],
    [environment, [environment]],
    ["\\\\(x\\\\) <center>$\\$1$</center>", ["x", "\\$1"]],
    ["`$a$` and\n```sh\n$ a\n\n$b$\n```\n$c$", ["c"]],
    ["costs $5\n\nor $6, or \\$7 and \\$8", []],
  ];
  for (const [source, expected] of cases) {
    assert.deepEqual(
      extractMath(source).spans.map(({ tex }) => tex),
      expected,
    );
  }
});

test("Temml renders MathJax's eqnarray and mbox, without an element id", () => {
  const source = String.raw`\begin{eqnarray} a & = & \mbox{b} \tag{1} \label{app} \\
    c & \approx & d \tag{2} \end{eqnarray}`;
  const [{ tex }] = extractMath(source).spans;
  const mathMl = temml.renderToString(tex, { displayMode: true, throwOnError: true });
  assert.doesNotMatch(mathMl, /mbox| id=/);
});
