export interface Series {
  label: string;
  xs: ArrayLike<number>;
  ys: ArrayLike<number>;
  /** Index into the theme's palette. By default it is the index of the series. */
  colorIndex?: number;
  /** A thin grey line, for noisy values behind the main series. */
  isFaint?: boolean;
  isDashed?: boolean;
  /** The half-height of a shaded band around each point. */
  bandRadii?: readonly number[];
}

export interface ChartSpec {
  /** The accessible name. */
  title: string;
  xLabel: string;
  yLabel: string;
  series: readonly Series[];
  /** "percent" plots fractions from 0 to 1, zoomed to where they end up. "linear" by default. */
  yScale?: "linear" | "log" | "percent";
  /** Fixed ends of the y axis. Charts that are compared side by side should have the same. */
  yRange?: readonly [min: number, max: number];
  /** In CSS pixels. Without it the chart fills the height that the stylesheet gives it. */
  height?: number;
  xMax?: number;
  testId?: string;
  /** A vertical marker at `x`, which the user can drag along the chart. */
  scrubber?: { x?: number; onDrag: (x: number) => void };
}
