// uPlot's options for a `ChartSpec`.
import uPlot from "uplot";
import { formatNumber, formatPercent } from "../../lib/i18n/format.ts";
import { getThemeColor } from "../theme.ts";
import type { ChartSpec, Series } from "./spec.ts";

const PALETTE_SIZE = 7;
const DEFAULT_HEIGHT = 200;
const BAND_OPACITY = 0.18;
/** Series with fewer points than this also show a marker at each. */
const MAX_MARKED_POINT_COUNT = 8;
const MIN_PERCENT_MARGIN = 0.01;

/** The root font size relative to 16 px. A canvas has no `rem`, so sizes are scaled by this. */
function getTextScale(): number {
  return Number.parseFloat(getComputedStyle(document.documentElement).fontSize) / 16;
}

export function getChartFont(): string {
  return `${Math.round(12 * getTextScale())}px system-ui, sans-serif`;
}

export function getSeriesColor(series: Series, index: number): string {
  const paletteIndex = (series.colorIndex ?? index) % PALETTE_SIZE;
  return getThemeColor(series.isFaint ? "faint-series" : `series-${paletteIndex}`);
}

export function createAxis(label: string, formatTick: (value: number) => string): uPlot.Axis {
  return {
    label: label || undefined,
    labelSize: 18 * getTextScale(),
    labelFont: getChartFont(),
    font: getChartFont(),
    stroke: getThemeColor("muted"),
    grid: { stroke: getThemeColor("grid"), width: 1 },
    ticks: { show: false },
    values: (_, ticks) => ticks.map((tick) => (tick == null ? "" : formatTick(tick))),
  };
}

/** Series have different x values, so the cursor shows the nearest point of each. */
function findNearestIndex(plot: uPlot, seriesIndex: number, index: number): number {
  const [xs, ys] = [plot.data[0], plot.data[seriesIndex]];
  let [left, right] = [index, index];
  while (left >= 0 && ys[left] == null) left--;
  while (right < ys.length && ys[right] == null) right++;
  if (left < 0) return Math.min(right, ys.length - 1);
  return right < ys.length && xs[right] - xs[index] < xs[index] - xs[left] ? right : left;
}

/**
 * Returns a range up to the highest value, without the low values in each series' first quarter.
 * The initial rise from chance level would otherwise compress the final accuracies.
 */
function getPercentRange(allSeries: readonly Series[]): uPlot.Range.MinMax {
  const values = allSeries.flatMap(({ ys }) => Array.from(ys).slice(Math.floor(ys.length / 4)));
  if (!values.length) return [0, 1];
  const low = Math.min(...values);
  const high = Math.max(...allSeries.flatMap(({ ys }) => Array.from(ys)));
  const margin = Math.max(MIN_PERCENT_MARGIN, 0.15 * (high - low));
  return [Math.max(0, low - margin), Math.min(1, high + margin)];
}

function createYScale(getSpec: () => ChartSpec): uPlot.Scale {
  const { yScale, yRange } = getSpec();
  if (yRange) return { distr: yScale === "log" ? 3 : 1, range: [...yRange] };
  switch (yScale) {
    case "log":
      return { distr: 3 };
    case "percent":
      return { range: () => getPercentRange(getSpec().series) };
    default:
      return {
        range: (_, low, high) =>
          high == null ? [0, 1] : uPlot.rangeNum(Math.min(low, 0), high, 0.05, true),
      };
  }
}

function drawBands(plot: uPlot, allSeries: readonly Series[]): void {
  const { ctx: context, bbox: area } = plot;
  for (const [index, series] of allSeries.entries()) {
    const { xs, ys, bandRadii } = series;
    if (!bandRadii) continue;
    const getEdge = (sign: 1 | -1) =>
      bandRadii.map((radius, point) => [
        plot.valToPos(xs[point], "x", true),
        plot.valToPos(ys[point] + sign * radius, "y", true),
      ]);
    context.save();
    context.beginPath();
    context.rect(area.left, area.top, area.width, area.height);
    context.clip();
    context.globalAlpha = BAND_OPACITY;
    context.fillStyle = getSeriesColor(series, index);
    context.fill(new Path2D(`M${[...getEdge(1), ...getEdge(-1).reverse()].join("L")}`));
    context.restore();
  }
}

/** `getSpec` returns the latest spec, because a plot is reused while only its data changes. */
export function createPlotOptions(width: number, getSpec: () => ChartSpec): uPlot.Options {
  const spec = getSpec();
  const isPercent = spec.yScale === "percent";
  const formatYTick = (y: number) => (isPercent ? `${formatNumber(100 * y, 4)}%` : formatNumber(y));
  const formatYValue = (y: number) => (isPercent ? formatPercent(y, 2) : formatNumber(y, 4));
  const yAxisWidth = { linear: 44, log: 56, percent: 48 }[spec.yScale ?? "linear"];

  const createSeries = (series: Series, index: number): uPlot.Series => ({
    label: series.label,
    stroke: getSeriesColor(series, index),
    width: series.isFaint ? 1 : 2,
    dash: series.isDashed ? [6, 4] : undefined,
    spanGaps: true,
    points: {
      show: () => !series.isFaint && getSpec().series[index].xs.length < MAX_MARKED_POINT_COUNT,
      size: series.xs.length === 1 ? 11 : 6,
      fill: getSeriesColor(series, index),
    },
    value: (_, y) => (y == null ? "" : formatYValue(y)),
  });

  return {
    width,
    height: (spec.height ?? DEFAULT_HEIGHT) * getTextScale(),
    hooks: { drawAxes: [(plot) => drawBands(plot, getSpec().series)] },
    cursor: { y: false, drag: { x: false }, dataIdx: findNearestIndex },
    scales: {
      x: {
        time: false,
        range: (_, low, high) => (spec.xMax ? [0, spec.xMax] : [low ?? 0, high ?? 1]),
      },
      y: createYScale(getSpec),
    },
    axes: [
      { ...createAxis(spec.xLabel, formatNumber), size: 26 * getTextScale() },
      { ...createAxis(spec.yLabel, formatYTick), size: yAxisWidth * getTextScale() },
    ],
    series: [
      { label: spec.xLabel, value: (_, x) => (x == null ? "" : formatNumber(x)) },
      ...spec.series.map(createSeries),
    ],
  };
}
