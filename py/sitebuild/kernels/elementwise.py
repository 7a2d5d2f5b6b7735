"""Vectorised loops for NumPy's elementwise ufuncs.

NumPy passes a loop three arrays: `args` (each operand's address), `dimensions` (the element count)
and `steps` (each operand's stride in bytes). A stride of 0 is a broadcast scalar.
"""

from collections.abc import Callable
from functools import partial

from .vector_math import emit_exp, emit_log1p, emit_sign, emit_tanh
from .wat import FLOAT32_BYTES, INT_BYTES, VECTOR_BYTES, FunctionBuilder, Int, Vector, dtype
from .workspace import UFUNC_LOOP_PARAMETERS, emit_stock_fallback

UNROLL_FACTOR = 4  # vectors per iteration: one cache line
# NumPy's pairwise summation uses 8 partial sums for 8 to 128 elements, and halves longer arrays.
PARTIAL_SUM_COUNT = 8
PAIRWISE_BLOCK_SIZE = 128
# `swizzle` gives 0 for an out-of-range index, so these indices clear a lane's three high bytes.
ZERO_EXTEND_INDICES = 0x80808000

type Loader = Callable[[Int], Vector]  # loads the current elements of the operand at an address

UNARY_OPERATIONS: dict[str, Callable[[FunctionBuilder, Vector], Vector]] = {
    "exp": emit_exp,
    "tanh": emit_tanh,
    "log1p": emit_log1p,
    "sign": emit_sign,
    "sqrt": lambda builder, x: x.apply_op("sqrt"),
    "negative": lambda builder, x: x.apply_op("neg"),
    "absolute": lambda builder, x: x.apply_op("abs"),
}

BINARY_OPERATIONS: dict[str, Callable[[Vector, Vector], Vector]] = {
    "add": lambda x, y: x + y,
    "subtract": lambda x, y: x - y,
    "multiply": lambda x, y: x * y,
    "divide": lambda x, y: x / y,
    # x != x propagates a NaN in x. A NaN in y fails the comparison, which selects y.
    "maximum": lambda x, y: (x.apply_op("ge", y) | x.ne(x)).bitselect(x, y),
    "minimum": lambda x, y: (x.apply_op("le", y) | x.ne(x)).bitselect(x, y),
}


def _emit_array_loads(builder: FunctionBuilder, array: Int, count: int) -> list[Int]:
    """Load the first `count` integers of the C array at `array` into locals."""
    return [builder.declare_local(array.load_int(INT_BYTES * index)) for index in range(count)]


def _is_aliasing_safe(source: Int, source_bytes: Int, out: Int, out_bytes: Int) -> Int:
    """Return whether the two ranges are identical or disjoint, so no unread input is modified."""
    is_in_place = source.eq(out) & source_bytes.eq(out_bytes)
    overlaps = (source < out + out_bytes) & (out < source + source_bytes)
    return is_in_place | ~overlaps


def _emit_contiguous_loop(
    builder: FunctionBuilder, out: Int, byte_count: Int, compute_result: Callable[[Loader], Vector]
) -> None:
    """Fill `byte_count` bytes at `out`: by unrolled vectors, then single vectors, then scalars."""

    def load_vector(position: Int, offset: int, source: Int) -> Vector:
        return (source + position).load_vector(offset)

    unrolled_step = VECTOR_BYTES * UNROLL_FACTOR
    unrolled_end = byte_count.align_down(unrolled_step)
    vector_end = byte_count.align_down(VECTOR_BYTES)
    with builder.emit_loop(0, unrolled_end, unrolled_step) as position:
        for offset in range(0, unrolled_step, VECTOR_BYTES):
            result = compute_result(partial(load_vector, position, offset))
            builder.store(out + position, result, offset)
    with builder.emit_loop(unrolled_end, vector_end, VECTOR_BYTES) as position:
        builder.store(out + position, compute_result(partial(load_vector, position, 0)))
    with builder.emit_loop(vector_end, byte_count, dtype.itemsize) as position:
        result = compute_result(lambda source: (source + position).load_splat())
        builder.store_first_lane(out + position, result)


def build_unary_loop(name: str) -> FunctionBuilder:
    """Build the float32 loop of a unary ufunc, for any strides.

    Args:
        name: A key of `UNARY_OPERATIONS`.

    Returns:
        The loop, exported as `name`.
    """
    builder = FunctionBuilder(name, UFUNC_LOOP_PARAMETERS)
    args, dimensions, steps, _ = builder.parameters
    x, out = _emit_array_loads(builder, args, 2)
    x_stride, out_stride = _emit_array_loads(builder, steps, 2)
    element_count = builder.declare_local(dimensions.load_int())
    byte_count = builder.declare_local(element_count * FLOAT32_BYTES)

    def emit_operation(value: Vector) -> Vector:
        return UNARY_OPERATIONS[name](builder, builder.declare_local(value))

    is_contiguous = x_stride.eq(FLOAT32_BYTES) & out_stride.eq(FLOAT32_BYTES)
    with builder.emit_if(is_contiguous & _is_aliasing_safe(x, byte_count, out, byte_count)):
        _emit_contiguous_loop(builder, out, byte_count, lambda load: emit_operation(load(x)))
        builder.emit_return()
    # The stock loop rounds differently, so a fallback would make results depend on the layout.
    with builder.emit_loop(0, element_count) as i:
        result = emit_operation((x + i * x_stride).load_splat())
        builder.store_first_lane(out + i * out_stride, result)
    return builder


def _emit_pairwise_sum(builder: FunctionBuilder, out: Int, y: Int, byte_count: Int) -> None:
    """Add the sum of 8 to 128 contiguous float32 at `y` to `out`, in NumPy's order of addition."""
    step = PARTIAL_SUM_COUNT * FLOAT32_BYTES
    vector_end = y + byte_count.align_down(step)
    low = builder.declare_local(y.load_vector())
    high = builder.declare_local(y.load_vector(VECTOR_BYTES))
    with builder.emit_loop(y + step, vector_end, step) as address:
        builder.set_variable(low, low + address.load_vector())
        builder.set_variable(high, high + address.load_vector(VECTOR_BYTES))

    # Add adjacent partial sums: 8 to 4, then 4 to 2 and 2 to 1.
    total = builder.declare_local(low.shuffle(high, 0, 2, 4, 6) + low.shuffle(high, 1, 3, 5, 7))
    for _ in range(2):
        even_lanes, odd_lanes = total.shuffle(total, 0, 2, 0, 2), total.shuffle(total, 1, 3, 1, 3)
        builder.set_variable(total, even_lanes + odd_lanes)

    with builder.emit_loop(vector_end, y + byte_count, FLOAT32_BYTES) as address:
        builder.set_variable(total, total + address.load_splat())
    builder.store_first_lane(out, out.load_splat() + total)


def build_binary_loop(name: str, ufunc_index: int) -> FunctionBuilder:
    """Build the loop of a binary ufunc, for contiguous operands, scalars and short float32 sums.

    Args:
        name: A key of `BINARY_OPERATIONS`.
        ufunc_index: The index of the stock loop, which handles every other case.

    Returns:
        The loop, exported as `name`.
    """
    builder = FunctionBuilder(name, UFUNC_LOOP_PARAMETERS)
    args, dimensions, steps, _ = builder.parameters
    operation, itemsize = BINARY_OPERATIONS[name], dtype.itemsize
    x, y, out = _emit_array_loads(builder, args, 3)
    x_stride, y_stride, out_stride = _emit_array_loads(builder, steps, 3)
    byte_count = builder.declare_local(dimensions.load_int() * itemsize)

    is_x_safe = _is_aliasing_safe(x, x_stride.select(byte_count, itemsize), out, byte_count)
    is_y_safe = _is_aliasing_safe(y, y_stride.select(byte_count, itemsize), out, byte_count)
    emit_vector_loop = partial(_emit_contiguous_loop, builder, out, byte_count)
    with builder.emit_if(out_stride.eq(itemsize) & is_x_safe & is_y_safe & (byte_count > 0)):
        with builder.emit_if(x_stride.eq(itemsize) & y_stride.eq(itemsize)):
            emit_vector_loop(lambda load: operation(load(x), load(y)))
            builder.emit_return()
        with builder.emit_if(x_stride.eq(itemsize) & ~y_stride):
            y_scalar = builder.declare_local(y.load_splat())
            emit_vector_loop(lambda load: operation(load(x), y_scalar))
            builder.emit_return()
        with builder.emit_if(~x_stride & y_stride.eq(itemsize)):
            x_scalar = builder.declare_local(x.load_splat())
            emit_vector_loop(lambda load: operation(x_scalar, load(y)))
            builder.emit_return()

    if name == "add" and itemsize == FLOAT32_BYTES:
        is_reduction = x.eq(out) & ~x_stride & ~out_stride & y_stride.eq(itemsize)
        fills_partial_sums = byte_count > (PARTIAL_SUM_COUNT - 1) * itemsize
        fits_one_block = byte_count < (PAIRWISE_BLOCK_SIZE + 1) * itemsize
        with builder.emit_if(is_reduction & fills_partial_sums & fits_one_block):
            _emit_pairwise_sum(builder, out, y, byte_count)
            builder.emit_return()
    emit_stock_fallback(builder, ufunc_index)
    return builder


def build_multiply_uint8_float32() -> FunctionBuilder:
    """Build the loop for uint8 * float32, which scales pixels without NumPy's buffered cast.

    Returns:
        A loop with the signature of `PyArrayMethod_StridedLoop`. Its result is 0, for success.
    """
    builder = FunctionBuilder(
        "multiply_uint8_float32", f"context {UFUNC_LOOP_PARAMETERS}", has_result=True
    )
    _, args, dimensions, steps, _ = builder.parameters
    x, y, out = _emit_array_loads(builder, args, 3)
    x_stride, y_stride, out_stride = _emit_array_loads(builder, steps, 3)
    element_count = builder.declare_local(dimensions.load_int())
    vectorized_count = builder.declare_local(Int.from_value(0))

    is_array_times_scalar = x_stride.eq(1) & ~y_stride & out_stride.eq(FLOAT32_BYTES)
    with builder.emit_if(is_array_times_scalar & (element_count > 0)):
        scale = builder.declare_local(y.load_splat())
        builder.set_variable(vectorized_count, element_count.align_down(VECTOR_BYTES))
        with builder.emit_loop(0, vectorized_count, VECTOR_BYTES) as i:
            pixels = builder.declare_local((x + i).load_vector())
            for first_byte in range(0, VECTOR_BYTES, dtype.lanes):
                indices = Vector.from_int_lanes(
                    *(ZERO_EXTEND_INDICES + first_byte + lane for lane in range(dtype.lanes))
                )
                floats = pixels.apply_op("i8x16.swizzle", indices).apply_op("convert_i32x4_s")
                builder.store(out + i * FLOAT32_BYTES, floats * scale, first_byte * FLOAT32_BYTES)
    with builder.emit_loop(vectorized_count, element_count) as i:
        pixel = Vector(f"(f32x4.splat (f32.convert_i32_s {(x + i * x_stride).load_byte().text}))")
        builder.store_first_lane(out + i * out_stride, pixel * (y + i * y_stride).load_splat())
    builder.emit_return(Int.from_value(0))
    return builder
