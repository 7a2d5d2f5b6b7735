// The mapping between a numeric field's value and the position of its slider.
import type { FieldDescription } from "../../../lib/worker/api.generated.ts";

/** A positive range whose ends differ by at least this factor gets a logarithmic slider. */
const MIN_LOG_RATIO = 100;
const LOG_STEP_COUNT = 60;
/** A linear range up to this width has steps of 0.01, and a wider one steps of 0.1. */
const MAX_FINE_RANGE = 5;

export interface SliderScale {
  step: number;
  toPosition(value: number): number;
  toValue(position: number): number;
}

export function createSliderScale({
  kind,
  low,
  high,
}: Pick<FieldDescription, "kind" | "low" | "high">): SliderScale {
  const isInteger = kind === "integer";
  if (low <= 0 || high < MIN_LOG_RATIO * low) {
    const fractionalStep = high - low > MAX_FINE_RANGE ? 0.1 : 0.01;
    return { step: isInteger ? 1 : fractionalStep, toPosition: Number, toValue: Number };
  }
  const ratio = high / low;
  return {
    step: 1,
    toPosition: (value) => Math.round((LOG_STEP_COUNT * Math.log(value / low)) / Math.log(ratio)),
    toValue(position) {
      const value = Number((low * ratio ** (position / LOG_STEP_COUNT)).toPrecision(2));
      // Rounding can pass an end that has more than two significant digits.
      return Math.min(Math.max(isInteger ? Math.round(value) : value, low), high);
    },
  };
}
