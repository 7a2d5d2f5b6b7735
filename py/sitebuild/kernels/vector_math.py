"""Vectorised float32 functions that WebAssembly has no instruction for.

Each `emit_…` function takes a builder and a local variable `x`, emits any statements that it needs,
and returns the expression for the result.
"""

import math

from .wat import FunctionBuilder, Int, Vector

SIGN_MASK = Vector.from_int_lanes(0x80000000)
MANTISSA_BITS = 23
EXPONENT_BIAS = 127
# Cody-Waite split of ln 2: LN2_HIGH has 9 significant bits, so n * LN2_HIGH is exact.
LN2_HIGH = 355 / 512
LN2_LOW = math.log(2) - LN2_HIGH
EXP_SERIES_DEGREE = 7  # the next term is below float32's precision for |r| <= ln(2) / 2
LOG_SERIES_DEGREE = 9  # likewise for |s| <= 0.172
EXP_MIN_INPUT, EXP_MAX_INPUT = -105, 89  # beyond these, exp(x) rounds to 0 or overflows
TANH_MAX_INPUT = 10  # beyond this, tanh(x) rounds to 1


def _emit_exp_reduction(builder: FunctionBuilder, x: Vector) -> tuple[Vector, Vector]:
    """Return n and q with exp(x) = 2ⁿ (1 + q), where q = exp(x - n ln 2) - 1 by Taylor series."""
    n = builder.declare_local((x * (1 / math.log(2))).apply_op("nearest"))
    r = builder.declare_local(x - n * LN2_HIGH - n * LN2_LOW)
    series = Vector.from_value(1 / math.factorial(EXP_SERIES_DEGREE))
    for degree in range(EXP_SERIES_DEGREE - 1, 1, -1):
        series = series * r + 1 / math.factorial(degree)
    return n, builder.declare_local(series * r * r + r)


def _compute_power_of_two(n: Vector) -> Vector:
    """Return 2ⁿ for an integer-valued n."""
    # Adding 2²³ puts the biased exponent in the low bits; the shift moves it to the exponent field.
    biased_exponent = n + (2**MANTISSA_BITS + EXPONENT_BIAS)
    return biased_exponent.apply_op("i32x4.shl", Int.from_value(MANTISSA_BITS))


def emit_exp(builder: FunctionBuilder, x: Vector) -> Vector:
    """Return exp(x), within 1.5 ULP."""
    clamped = x.apply_op("pmax", EXP_MIN_INPUT).apply_op("pmin", EXP_MAX_INPUT)
    n, q = _emit_exp_reduction(builder, builder.declare_local(clamped))
    # Apply 2ⁿ as two factors, because 2ⁿ itself can be outside the range of float32.
    half_n = builder.declare_local((n * 0.5).apply_op("floor"))
    return (q + 1) * _compute_power_of_two(half_n) * _compute_power_of_two(n - half_n)


def emit_tanh(builder: FunctionBuilder, x: Vector) -> Vector:
    """Return tanh(x) = sign(x) expm1(2|x|) / (expm1(2|x|) + 2), within 3 ULP."""
    magnitude = x.apply_op("abs").apply_op("pmin", TANH_MAX_INPUT)
    n, q = _emit_exp_reduction(builder, builder.declare_local(magnitude * 2))
    scale = builder.declare_local(_compute_power_of_two(n))
    expm1 = builder.declare_local(scale * q + (scale - 1))  # avoids cancellation near x = 0
    return (expm1 / (expm1 + 2)) | (x & SIGN_MASK)


def emit_log1p(builder: FunctionBuilder, x: Vector) -> Vector:
    """Return log(1 + x), within 2 ULP.

    With u = 1 + x = 2ⁿ m and √½ <= m < √2, log(u) = n ln 2 + log(m), and log(m) is the series
    2 (s + s³/3 + s⁵/5 + …) in s = (m - 1) / (m + 1).
    """
    u = builder.declare_local(x + 1)
    mantissa_bits = Int.from_value(MANTISSA_BITS)
    exponent = builder.declare_local(
        u.apply_op("i32x4.sub", math.sqrt(0.5)).apply_op("i32x4.shr_s", mantissa_bits)
    )
    m = builder.declare_local(
        u.apply_op("i32x4.sub", exponent.apply_op("i32x4.shl", mantissa_bits))
    )
    n = builder.declare_local(exponent.apply_op("convert_i32x4_s"))
    m_minus_1 = builder.declare_local(m - 1)
    s = builder.declare_local(m_minus_1 / (m + 1))
    s_squared = builder.declare_local(s * s)
    series = Vector.from_value(2 / LOG_SERIES_DEGREE)
    for degree in range(LOG_SERIES_DEGREE - 2, 1, -2):
        series = series * s_squared + 2 / degree

    # Sum the small terms first. `rounding_correction` compensates for the rounding of 1 + x.
    rounding_correction = (x - (u - 1)) / u
    small_terms = s * (m_minus_1 - series * s_squared) - (n * LN2_LOW + rounding_correction)
    result = n * LN2_HIGH + (m_minus_1 - small_terms)

    out_of_domain_result = u.eq(0).bitselect(-math.inf, math.nan)
    result = u.apply_op("gt", 0).bitselect(result, out_of_domain_result)
    return (x.eq(0) | x.eq(math.inf)).bitselect(x, result)


def emit_sign(builder: FunctionBuilder, x: Vector) -> Vector:
    """Return -1, 0 or 1 by the sign of x, or NaN if x is NaN."""
    signed_one = (x & SIGN_MASK) | Vector.from_value(1)
    return x.eq(x).bitselect(signed_one & x.ne(0), x)
