"""Runs inside Pyodide, and compares each NumPy call on the SIMD loops and on the stock loops."""

import numpy as np

from digitlab import simd

# Non-finite values, signed zeros, subnormals, and values near the float32 maximum.
SPECIAL_VALUES = np.array(
    [np.nan, np.inf, -np.inf, 0.0, -0.0, 1e-45, -1e-40, 3e38, -3e38], np.float32
)
SENTINEL = 12345.0  # fills the buffer around a view, to expose out-of-bounds writes
PADDING = 3  # elements added to each axis of that buffer
APPROXIMATE_UFUNCS = "exp", "tanh", "log1p"
MAX_ULPS_FROM_STOCK = 5  # both loops have rounding errors; `check_error_bound` is stricter
BIT_PATTERN_STEP = 2039  # a prime, which gives 2.1 million values with varied low bits


def generate_values(rng, shape, density, special_count, dtype="f4"):
    """Return normal samples, a fraction `density` of them non-zero, with some special values."""
    values = (rng.standard_normal(shape) * (rng.random(shape) < density)).astype(dtype)
    if special_count and values.size:
        special_values = rng.choice(SPECIAL_VALUES, special_count)
        values.flat[rng.integers(values.size, size=special_count)] = special_values
    return values


def apply_layout(values, layout):
    """Return a view of `values` with the strides of `layout`, and the view's whole buffer."""
    if layout == "broadcast":
        view = np.broadcast_to(values[..., :1], values.shape) if values.size else values
        return view, values
    step = {"strided": 2, "reversed": -1}.get(layout, 1)
    padding = 0 if layout == "contiguous" else PADDING
    shape = [abs(step) * length + padding for length in values.shape]
    buffer = np.full(shape, SENTINEL, values.dtype, order="F" if layout == "transposed" else "C")
    unpadded = buffer[tuple(slice(0, abs(step) * length) for length in values.shape)]
    view = unpadded[(slice(None, None, step),) * values.ndim]
    view[...] = values
    return view, buffer


def assert_bitwise_equal(actual, expected):
    """Require the same shape, dtype and bits, except for the payload of a NaN."""
    actual, expected = np.asarray(actual), np.asarray(expected)
    assert (actual.shape, actual.dtype) == (expected.shape, expected.dtype)
    unsigned_dtype = f"u{actual.itemsize}"
    is_equal = actual.view(unsigned_dtype) == expected.view(unsigned_dtype)
    is_equal |= np.isnan(actual) & np.isnan(expected)
    assert is_equal.all(), (actual[~is_equal][:3], expected[~is_equal][:3])


def assert_within_ulps(actual, expected, max_ulps):
    with simd.stock_loops():
        rounded = expected.astype(np.float32)
        is_finite = np.isfinite(rounded)
        assert np.array_equal(actual[~is_finite], rounded[~is_finite], equal_nan=True)
        assert np.array_equal(np.signbit(actual[is_finite]), np.signbit(rounded[is_finite]))
        absolute_error = np.abs(actual[is_finite] - expected[is_finite].astype(float))
        error_ulps = absolute_error / np.abs(np.spacing(rounded[is_finite]))
        assert (error_ulps <= max_ulps).all(), error_ulps.max()


def run_simd_and_stock(compute_result):
    actual = compute_result()
    with simd.stock_loops():
        return actual, compute_result()


def check_matmul(seed, batch_shape, M, K, N, layouts, densities, special_count, dtype):
    rng = np.random.default_rng(seed)
    a_values = generate_values(rng, (*batch_shape, M, K), densities[0], special_count, dtype)
    b_values = generate_values(rng, (*batch_shape[1:], K, N), densities[1], special_count, dtype)

    def compute_result():
        a, _ = apply_layout(a_values, layouts[0])
        b, _ = apply_layout(b_values, layouts[1])
        out, buffer = apply_layout(np.full((*batch_shape, M, N), np.nan, dtype), layouts[2])
        np.matmul(a, b, out=out)
        return buffer

    assert_bitwise_equal(*run_simd_and_stock(compute_result))


class ArraySubclass(np.ndarray):
    pass


def check_dot(seed, shapes, dtypes, layouts, operand_type, call_form):
    """Require stock NumPy's values, result type, memory order and error message."""

    def generate_operand(rng, shape, dtype, layout):
        # Scale by 3 so that most values stay non-zero in an integer dtype.
        view, _ = apply_layout(generate_values(rng, shape or [1], 0.6, 0, "f8") * 3, layout)
        return view.astype(dtype, copy=False).reshape(shape)

    def compute_result():
        rng = np.random.default_rng(seed)
        a, b = (generate_operand(rng, *spec) for spec in zip(shapes, dtypes, layouts, strict=True))
        match operand_type:
            case "subclass":
                b = b.view(ArraySubclass)
            case "masked":
                b = np.ma.array(b)
            case "list":
                b = b.tolist()
        try:
            out = None
            if call_form == "out":
                out = np.zeros_like(np.dot(a, b), order="C", subok=False)
            result = a.dot(b) if call_form == "method" else np.dot(a, b, out=out)
        except ValueError as error:
            return str(error), 0.0
        return (type(result), np.asarray(result).flags.c_contiguous), result

    (actual_metadata, actual), (expected_metadata, expected) = run_simd_and_stock(compute_result)
    assert actual_metadata == expected_metadata
    assert_bitwise_equal(actual, expected)


def check_elementwise(name, seed, shape, layouts, call_form, special_count, dtype):
    ufunc = getattr(np, name)

    def compute_result():
        rng = np.random.default_rng(seed)
        x, buffer = apply_layout(generate_values(rng, shape, 0.8, special_count, dtype), layouts[0])
        y, _ = apply_layout(generate_values(rng, shape, 0.8, special_count, dtype), layouts[1])
        vector = generate_values(rng, x.size + 5, 0.8, special_count, dtype)
        inputs = (x, y)[: ufunc.nin]
        match call_form:
            case "new_output":
                return ufunc(*inputs)
            case "in_place":
                ufunc(*inputs, out=x)
                return buffer
            case "output_before_input":
                ufunc(*(vector[3:], vector[1:-2])[: ufunc.nin], out=vector[:-3])
                return vector
            case "output_after_input":
                ufunc(*(vector[:-1], vector[:-1])[: ufunc.nin], out=vector[1:])
                return vector
            case "masked":
                ufunc(*inputs, out=x, where=y > 0)
                return buffer
            case "scalar_left":
                return ufunc(vector[0], x)
            case "scalar_right":
                return ufunc(x, vector[0])
            case "reduce_first_axis":
                return ufunc.reduce(x, axis=0, initial=1)
            case "reduce_last_axis":
                return ufunc.reduce(x, axis=-1, initial=1)
            case "accumulate":
                return ufunc.accumulate(x, axis=seed % x.ndim)
            case "outer":
                return ufunc.outer(vector[:9], vector)
            case "at":
                ufunc.at(vector, [0, 0, 1, 0], vector[:4].copy())
                return vector
        raise ValueError(f"unknown call_form {call_form!r}")

    actual, expected = run_simd_and_stock(compute_result)
    if name in APPROXIMATE_UFUNCS and dtype == "f4":
        assert_within_ulps(actual, expected, MAX_ULPS_FROM_STOCK)
    else:
        assert_bitwise_equal(actual, expected)


def check_uint8_multiply(seed, shape, layouts, special_count):
    rng = np.random.default_rng(seed)
    pixels = rng.integers(256, size=[2 * length for length in shape], dtype=np.uint8)
    scales, _ = apply_layout(generate_values(rng, shape, 0.9, special_count), layouts[0])
    out, _ = apply_layout(np.zeros(shape, np.float32), layouts[1])
    padded_view = pixels[tuple(slice(length) for length in shape)]
    reversed_view = pixels[(slice(None, None, -2),) * len(shape)]
    operand_pairs = [
        (x, scale)
        for x in (padded_view, padded_view.copy(), reversed_view)
        for scale in (scales, rng.choice(SPECIAL_VALUES), np.float32(1 / 255))
    ]
    with simd.stock_loops():
        expected_products = [x.astype(np.float32) * scale for x, scale in operand_pairs]
    for (x, scale), expected in zip(operand_pairs, expected_products, strict=True):
        assert_bitwise_equal(x * scale, expected)
        assert_bitwise_equal(np.multiply(x, scale, out=out), expected)
        float64_product = np.multiply(x, scale, dtype=float)
        assert np.array_equal(float64_product, x.astype(float) * scale, equal_nan=True)
    assert (padded_view * 0.5).dtype == float
    assert (padded_view * 2).dtype == np.uint8


def check_error_bound(name, max_ulps):
    """Compare with float64 on float32 inputs that are evenly spaced over all bit patterns."""
    bit_patterns = np.arange(0, 2**32, BIT_PATTERN_STEP, dtype=np.uint64).astype(np.uint32)
    x = bit_patterns.view(np.float32)
    ufunc = getattr(np, name)
    assert_within_ulps(ufunc(x), ufunc(x.astype(float)), max_ulps)


def is_exp_replaced():
    """Return whether any result differs, which shows that `stock_loops` switches the loops."""
    x = np.linspace(-9, 9, 5000, dtype=np.float32)
    simd_result, stock_result = run_simd_and_stock(lambda: np.exp(x))
    return bool((simd_result != stock_result).any())


def is_dot_replaced():
    with simd.stock_loops():
        stock_function, stock_method = np.dot, np.ndarray.dot
    return np.dot is not stock_function and np.ndarray.dot is not stock_method


def check_indirect_callers(seed):
    """Compare float32 with float64 for NumPy functions that call the replaced loops internally."""
    matrix = np.random.default_rng(seed).standard_normal((23, 23)).astype(np.float32)
    functions = {
        "matrix_power": lambda x: np.linalg.matrix_power(x / 5, 3),
        "norm": lambda x: np.linalg.norm(x, axis=0),
        "pinv": lambda x: np.linalg.pinv(x + 9 * np.eye(23, dtype=x.dtype)),
        "einsum": lambda x: np.einsum("ij,jk->ik", x, x, optimize=True),
        "fft": lambda x: np.fft.irfft(np.fft.rfft(x)),
        "reduceat": lambda x: np.add.reduceat(x, [0, 4, 9]),
        "cumsum": lambda x: np.diff(x.cumsum(axis=0), axis=1),
        "statistics": lambda x: np.clip(x, -1, 1).var(axis=1) + np.median(x),
        "masked_mean": lambda x: np.ma.masked_less(x, 0).mean(axis=0).filled(0),
        "vector_products": lambda x: x[0] @ x @ x[:, 1],
    }
    for name, function in functions.items():
        actual, expected = function(matrix), function(matrix.astype(float))
        assert np.allclose(actual, expected, rtol=1e-4, atol=1e-4), name
