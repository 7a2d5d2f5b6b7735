// The live cost chart as a figure, so that a notebook can save it as an image.
import type { CostChartData, FigureData, PlotAxis } from "../../../lib/worker/api.generated.ts";
import { t } from "../messages/index.ts";

const TICK_FRACTIONS = [0, 0.25, 0.5, 0.75, 1];

function createAxis(label: string, min: number, max: number): PlotAxis {
  const getTickValue = (fraction: number) => Number((min + fraction * (max - min)).toPrecision(3));
  return {
    label,
    ticks: Float64Array.from(TICK_FRACTIONS),
    tick_labels: TICK_FRACTIONS.map((fraction) => String(getTickValue(fraction))),
    tick_rotation: 0,
    has_grid: true,
  };
}

export function createCostFigure({ epochs, costs, epoch_count }: CostChartData): FigureData {
  const finiteCosts = [...costs].filter(Number.isFinite);
  const minCost = finiteCosts.reduce((min, cost) => Math.min(min, cost), 0);
  const maxCost = finiteCosts.reduce((max, cost) => Math.max(max, cost), 0) || 1;
  const plot: FigureData["plots"][number] = {
    row: 0,
    column: 0,
    row_span: 1,
    column_span: 1,
    title: "",
    marks: [
      {
        kind: "path",
        xs: Float64Array.from(epochs, (epoch) => epoch / epoch_count),
        ys: Float64Array.from(costs, (cost) => (cost - minCost) / (maxCost - minCost)),
        stroke: "#0072b2ff",
        fill: "#00000000",
        line_width: 1.5,
        dashes: [],
      },
    ],
    x_axis: createAxis(t("output.epoch"), 0, epoch_count),
    y_axis: createAxis(t("output.batch_cost"), minCost, maxCost),
    has_frame: true,
    is_x_axis_on_top: false,
    box_aspect: undefined,
    legend: [],
    colorbar: undefined,
  };
  const layout = { width: 640, height: 280, row_count: 1, column_count: 1 };
  return { kind: "figure", id: 0, title: "", ...layout, plots: [plot] };
}
