// The schema of py/digitlab/pyplot/figure_data.py. A program can forge a figure, so this includes
// the constraints that drawing relies on.
import * as v from "valibot";

// The limits in py/digitlab/pyplot/serialization.py.
const MAX_IMAGE_SIDE = 1024;
const MAX_GRID_SIZE = 1000;
const MAX_AXES_COUNT = 500;
const MAX_ELEMENT_COUNT = 10_000;
/** Longer text would not fit in a figure, and is slow to measure. */
const MAX_TEXT_LENGTH = 500;
const BYTES_PER_COLOR = 4;

const finite = v.pipe(v.number(), v.finite());
const positive = v.pipe(finite, v.gtValue(0));
const index = v.pipe(v.number(), v.safeInteger(), v.minValue(0));
const gridSize = v.pipe(index, v.minValue(1), v.maxValue(MAX_GRID_SIZE));
const imageSide = v.pipe(index, v.minValue(1), v.maxValue(MAX_IMAGE_SIDE));
const floats = v.instance(Float64Array);
const bytes = v.instance(Uint8Array);
const color = v.pipe(v.string(), v.hexColor());
const text = v.pipe(
  v.string(),
  v.transform((value) => value.slice(0, MAX_TEXT_LENGTH)),
);

/** Checks the length first, so that an overlong array is rejected without reading it. */
function createArraySchema<Item extends v.GenericSchema>(item: Item, limit = MAX_ELEMENT_COUNT) {
  const isShort = (value: unknown) => Array.isArray(value) && value.length <= limit;
  return v.pipe(v.custom<v.InferInput<Item>[]>(isShort), v.array(item));
}

const imageSchema = v.pipe(
  v.object({
    kind: v.literal("image"),
    xs: floats,
    ys: floats,
    width: imageSide,
    height: imageSide,
    rgba: bytes,
  }),
  v.check(({ rgba, width, height }) => rgba.length === BYTES_PER_COLOR * width * height),
);

const marksSchema = createArraySchema(
  v.variant("kind", [
    v.object({
      kind: v.literal("path"),
      xs: floats,
      ys: floats,
      stroke: color,
      fill: color,
      line_width: finite,
      dashes: createArraySchema(finite),
    }),
    v.object({
      kind: v.literal("points"),
      xs: floats,
      ys: floats,
      diameters: floats,
      rgba: bytes,
      shape: v.string(),
    }),
    imageSchema,
    v.object({
      kind: v.literal("text"),
      x: finite,
      y: finite,
      x_offset: finite,
      y_offset: finite,
      x_anchor: finite,
      y_anchor: finite,
      text,
      color,
      font_size: finite,
      rotation: finite,
    }),
  ]),
);

const axisSchema = v.object({
  label: text,
  ticks: floats,
  tick_labels: createArraySchema(text),
  tick_rotation: finite,
  has_grid: v.boolean(),
});

const plotSchema = v.object({
  row: index,
  column: index,
  row_span: gridSize,
  column_span: gridSize,
  title: text,
  marks: marksSchema,
  x_axis: axisSchema,
  y_axis: axisSchema,
  has_frame: v.boolean(),
  is_x_axis_on_top: v.boolean(),
  box_aspect: v.undefinedable(positive),
  legend: createArraySchema(v.object({ label: text, marks: marksSchema })),
  colorbar: v.undefinedable(v.object({ image: imageSchema, axis: axisSchema })),
});

export const plotFigureSchema = v.object({
  kind: v.literal("figure"),
  id: index,
  title: text,
  width: positive,
  height: positive,
  row_count: gridSize,
  column_count: gridSize,
  plots: createArraySchema(plotSchema, MAX_AXES_COUNT),
});
