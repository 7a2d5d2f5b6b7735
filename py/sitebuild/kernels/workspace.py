"""Block sizes and the layout of the kernels' scratch buffer, whose size is independent of input."""

from itertools import accumulate

from .wat import INT_BITS, INT_BYTES, VECTOR_BYTES, WORKSPACE_ADDRESS, FunctionBuilder, Int, dtype

# The cache block sizes of C = A B, in elements.
BLOCK_ROWS = 400  # of A and C (MC in BLIS)
BLOCK_DEPTH = 224  # columns of A and rows of B (KC); an index into them must fit a byte
BLOCK_COLUMNS = 1024  # of B and C (NC)
# The width of a panel of B. Each vector needs an accumulator, and x86-64 has 16 vector registers.
MAX_PANEL_VECTORS = 13

CACHE_LINE_BYTES = 64
PANEL_ROW_STRIDE = VECTOR_BYTES * MAX_PANEL_VECTORS  # bytes
MASK_WORD_STRIDE = INT_BYTES * BLOCK_ROWS  # bytes between two 32-bit words of one row's bitmask
BITS_PER_BYTE = 8
BYTE_VALUE_COUNT = 256
MAX_STOCK_LOOPS = 64

# The signature of NumPy's `PyUFuncGenericFunction`.
UFUNC_LOOP_PARAMETERS = "args dimensions steps data"


def get_packed_a_stride() -> int:
    """Return the row stride of packed A in bytes. Its padding spreads the rows over cache sets."""
    return dtype.itemsize * BLOCK_DEPTH + CACHE_LINE_BYTES


def _get_buffer_sizes() -> dict[str, int]:
    """Return each buffer's size in bytes, in order of address."""
    overrun_padding = CACHE_LINE_BYTES  # for whole-vector accesses at the last entry
    return {
        "stock_loops": INT_BYTES * MAX_STOCK_LOOPS,
        "set_bit_table": BYTE_VALUE_COUNT * BITS_PER_BYTE + overrun_padding,
        "nonzero_masks": (BLOCK_DEPTH // INT_BITS + 1) * MASK_WORD_STRIDE,
        "row_ends": INT_BYTES * BLOCK_ROWS,
        "column_indices": BLOCK_ROWS * BLOCK_DEPTH + overrun_padding,
        "packed_b": BLOCK_DEPTH * PANEL_ROW_STRIDE,
        "temporary_c": BLOCK_ROWS * (dtype.itemsize * BLOCK_COLUMNS + VECTOR_BYTES),
        "packed_a": BLOCK_ROWS * get_packed_a_stride(),
    }


def get_buffer_address(name: str) -> Int:
    """Return an expression for the address of one buffer in the workspace.

    Args:
        name: A key of `_get_buffer_sizes`.

    Raises:
        KeyError: If no buffer has that name.
    """
    sizes = _get_buffer_sizes()
    offsets = dict(zip(sizes, accumulate(sizes.values(), initial=0), strict=False))
    return WORKSPACE_ADDRESS + offsets[name]


def emit_stock_fallback(builder: FunctionBuilder, ufunc_index: int) -> None:
    """Emit a call to the stock loop that a ufunc loop replaced, then a return.

    Args:
        builder: The ufunc loop, whose arguments are forwarded.
        ufunc_index: The index under which `register_stock_loop` stored the stock loop.
    """
    arguments = " ".join(parameter.text for parameter in builder.parameters)
    stock_loop = get_buffer_address("stock_loops").load_int(INT_BYTES * ufunc_index)
    builder.emit_statement(f"(call_indirect (type $ufunc_loop) {arguments} {stock_loop.text})")
    builder.emit_return()


def _build_register_stock_loop() -> FunctionBuilder:
    builder = FunctionBuilder("register_stock_loop", "ufunc_index pointer")
    ufunc_index, pointer = builder.parameters
    builder.store(get_buffer_address("stock_loops") + ufunc_index * INT_BYTES, pointer)
    return builder


def _build_get_workspace_size() -> FunctionBuilder:
    builder = FunctionBuilder("get_workspace_size", "", has_result=True)
    alignment_padding = CACHE_LINE_BYTES
    builder.emit_return(Int.from_value(sum(_get_buffer_sizes().values()) + alignment_padding))
    return builder


def _build_initialize_workspace() -> FunctionBuilder:
    """Align the workspace, and tabulate the indices of the set bits of every byte value."""
    builder = FunctionBuilder("initialize_workspace", "address")
    (address,) = builder.parameters
    builder.set_variable(WORKSPACE_ADDRESS, address.align_up(CACHE_LINE_BYTES))
    with builder.emit_loop(0, BYTE_VALUE_COUNT) as byte:
        cursor = builder.declare_local(get_buffer_address("set_bit_table") + byte * BITS_PER_BYTE)
        with builder.emit_loop(0, BITS_PER_BYTE) as bit_index:
            builder.store(cursor, bit_index)
            builder.set_variable(cursor, cursor + (byte.apply_op("shr_u", bit_index) & 1))
    return builder


def build_functions() -> list[FunctionBuilder]:
    """Return the functions that `digitlab.simd` calls to set up the kernels."""
    return [
        _build_register_stock_loop(),
        _build_get_workspace_size(),
        _build_initialize_workspace(),
    ]
