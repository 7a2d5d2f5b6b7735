import assert from "node:assert/strict";
import { test } from "node:test";
import { addOutputItem } from "../../../web/features/notebook/state/output.ts";

const IMAGE_MARK = {
  kind: "image",
  xs: Float64Array.of(0, 2),
  ys: Float64Array.of(1, 0),
  width: 2,
  height: 1,
  rgba: new Uint8Array(8),
};

function createPlot(changes = {}) {
  const axis = {
    label: "",
    ticks: new Float64Array(),
    tick_labels: [],
    tick_rotation: 0,
    has_grid: false,
  };
  return {
    row: 0,
    column: 0,
    row_span: 1,
    column_span: 1,
    title: "",
    marks: [IMAGE_MARK],
    x_axis: axis,
    y_axis: axis,
    has_frame: true,
    is_x_axis_on_top: false,
    box_aspect: undefined,
    legend: [],
    colorbar: undefined,
    ...changes,
  };
}

function createFigure(changes = {}) {
  return {
    kind: "figure",
    id: 0,
    title: "",
    width: 400,
    height: 300,
    row_count: 1,
    column_count: 1,
    plots: [createPlot()],
    ...changes,
  };
}

function collectOutput(...items) {
  return items.reduce((output, item) => addOutputItem(output, item), []);
}

function createText(text, name = "stdout") {
  return { kind: "stream", name, text };
}

test("printed text is joined, with carriage returns applied and colours removed", () => {
  assert.deepEqual(
    collectOutput(
      ...["a\n10%\r", "\u001b[32m20%\u001b[0m\r", "\r\n"].map((text) => createText(text)),
    ),
    [createText("a\n20%\n")],
  );
});

test("a redrawn figure replaces its previous drawing", () => {
  const redrawn = createFigure({ title: "redrawn" });
  const other = createFigure({ id: 1 });
  assert.deepEqual(collectOutput(createFigure(), createText("a"), other, redrawn), [
    redrawn,
    createText("a"),
    other,
  ]);
});

test("long output retains its end", () => {
  const [{ text }] = collectOutput(createText(`${"line\n".repeat(10_000)}last`));
  assert.ok(text.length <= 30_002 && text.startsWith("…\nline") && text.endsWith("last"));
  const output = collectOutput(...Array.from({ length: 200 }, (_, id) => createFigure({ id })));
  assert.deepEqual([output.length, output[0].text, output.at(-1).id], [120, "…\n", 199]);
});

test("alternating streams stay separate, within a total length", () => {
  const texts = Array.from({ length: 50 }, (_, index) =>
    createText("x".repeat(20_000), index % 2 ? "stderr" : "stdout"),
  );
  assert.deepEqual(collectOutput(...texts), [createText("…\n"), ...texts.slice(-7)]);
  assert.deepEqual(collectOutput(texts[0], { kind: "clear" }), []);
});

test("each training has its own cost chart", () => {
  const values = new Float64Array(1);
  const chart = { kind: "cost_chart", epochs: values, costs: values, epoch_count: 1 };
  const charts = [0, 1, 1].map((id) => ({ ...chart, id }));
  assert.deepEqual(collectOutput(...charts), charts.slice(0, 2));
});

test("a malformed figure becomes an invalid item", () => {
  const withPlot = (changes) => createFigure({ plots: [createPlot(changes)] });
  const malformedFigures = [
    null,
    7,
    {
      kind: "cost_chart",
      id: 0,
      epochs: new Float64Array(2),
      costs: new Float64Array(1),
      epoch_count: 1,
    },
    createFigure({ column_count: "1;background:url(x)" }),
    createFigure({ plots: undefined }),
    withPlot({ x_axis: { label: {} } }),
    withPlot({ marks: [{ ...IMAGE_MARK, kind: "constructor" }] }),
    withPlot({ marks: [{ ...IMAGE_MARK, width: 3 }] }),
    withPlot({ marks: Array(10_001).fill(IMAGE_MARK) }),
    withPlot({
      marks: [
        { ...IMAGE_MARK, kind: "path", stroke: "url(x)", fill: "#000", line_width: 1, dashes: [] },
      ],
    }),
    withPlot({ marks: [{ ...IMAGE_MARK, width: 0, rgba: new Uint8Array(0) }] }),
  ];
  for (const figure of malformedFigures) {
    assert.deepEqual(collectOutput(figure), [{ kind: "invalid" }]);
  }
});
