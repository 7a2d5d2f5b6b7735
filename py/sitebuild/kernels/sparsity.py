"""Indexes the non-zero elements of a block of A: first as bitmasks, then as compressed rows.

The result is the compressed sparse row (CSR) format without its values, which are read from A.
`rs` and `cs` are row and column strides in bytes.
"""

from .wat import INT_BITS, INT_BYTES, INT_LANES, VECTOR_BYTES, FunctionBuilder, Int, Vector, dtype
from .workspace import BITS_PER_BYTE, MASK_WORD_STRIDE, get_buffer_address

BITMASK_ELEMENTS = 16  # elements that one `i8x16.bitmask` covers
ROW_GROUP_SIZE = 16  # rows masked together in a column-major block: one cache line of float32
DENSITY_SCALE = 16  # a density is an integer count of sixteenths
DENSITY_SAMPLE_COUNT = 64
# 158 / 256 approximates 1 / (golden ratio), whose multiples modulo 1 are evenly distributed.
GOLDEN_NUMERATOR, GOLDEN_DENOMINATOR = 158, 256


def _is_nonzero(address: Int) -> Int:
    return address.load_splat().ne(0).any_true()


def _load_lane_mask(address: Int, group_index: int = 0) -> Vector:
    """Return an i32x4 for one group of four elements after `address`: -1 if non-zero, else 0."""
    offset = INT_LANES * dtype.itemsize * group_index
    first = address.load_vector(offset).ne(0)
    if dtype.lanes == INT_LANES:
        return first
    second = address.load_vector(offset + VECTOR_BYTES).ne(0)
    return first.shuffle(second, 0, 2, 4, 6)


def _load_bitmask(address: Int) -> Int:
    """Return one bit for each of the 16 elements at `address`, set if it is non-zero."""
    masks = [_load_lane_mask(address, index) for index in range(BITMASK_ELEMENTS // INT_LANES)]
    low = masks[0].apply_op("i16x8.narrow_i32x4_s", masks[1])
    high = masks[2].apply_op("i16x8.narrow_i32x4_s", masks[3])
    return low.apply_op("i8x16.narrow_i16x8_s", high).bitmask("i8x16")


def _build_mask_row_major() -> FunctionBuilder:
    """Set a bit in `nonzero_masks` for each non-zero element of a block with contiguous rows."""
    builder = FunctionBuilder("mask_row_major", "a rs_a row_count depth")
    a, rs_a, row_count, depth = builder.parameters
    with builder.emit_loop(0, row_count) as i:
        row = builder.declare_local(a + i * rs_a)
        word_address = builder.declare_local(get_buffer_address("nonzero_masks") + i * INT_BYTES)
        whole_words_end = depth.align_down(INT_BITS)
        with builder.emit_loop(0, whole_words_end, INT_BITS) as k:
            low, high = (
                _load_bitmask(row + (k + offset) * dtype.itemsize)
                for offset in (0, BITMASK_ELEMENTS)
            )
            builder.store(word_address, low | high.apply_op("shl", BITMASK_ELEMENTS))
            builder.set_variable(word_address, word_address + MASK_WORD_STRIDE)

        # The last, partial word. `shl` takes its count modulo 32, so k is also the bit index.
        last_word = builder.declare_local(Int.from_value(0))
        with builder.emit_loop(whole_words_end, depth.align_down(INT_LANES), INT_LANES) as k:
            bits = _load_lane_mask(row + k * dtype.itemsize).bitmask("i32x4")
            builder.set_variable(last_word, last_word | bits.apply_op("shl", k))
        with builder.emit_loop(depth.align_down(INT_LANES), depth) as k:
            bit = _is_nonzero(row + k * dtype.itemsize)
            builder.set_variable(last_word, last_word | bit.apply_op("shl", k))
        builder.store(word_address, last_word)
    return builder


def _build_mask_column_major() -> FunctionBuilder:
    """Compute the same bitmasks for a block with contiguous columns and at least 16 rows."""
    builder = FunctionBuilder("mask_column_major", "a cs_a row_count depth")
    a, cs_a, row_count, depth = builder.parameters
    with builder.emit_loop(0, row_count, ROW_GROUP_SIZE) as group_start:
        # The last group overlaps the previous one, so that it stays inside the block.
        i = builder.declare_local(group_start.clamp_max(row_count - ROW_GROUP_SIZE))
        with builder.emit_loop(0, depth, INT_BITS) as k_start:
            word_vectors = [
                builder.declare_local(Vector.from_value(0))
                for _ in range(ROW_GROUP_SIZE // INT_LANES)
            ]
            k_end = builder.declare_local((k_start + INT_BITS).clamp_max(depth))
            column = builder.declare_local(a + i * dtype.itemsize + k_end * cs_a)
            # Visit the columns in reverse order, because each shifts the earlier bits left.
            with builder.emit_loop(k_start, k_end):
                builder.set_variable(column, column - cs_a)
                for index, words in enumerate(word_vectors):
                    shifted = words.apply_op("i32x4.add", words)
                    lane_mask = _load_lane_mask(column, index)  # subtracting -1 sets bit 0
                    builder.set_variable(words, shifted.apply_op("i32x4.sub", lane_mask))
            word_offset = k_start // INT_BITS * MASK_WORD_STRIDE
            word_address = get_buffer_address("nonzero_masks") + word_offset + i * INT_BYTES
            for index, words in enumerate(word_vectors):
                builder.store(word_address, words, VECTOR_BYTES * index)
    return builder


def _build_compress_rows() -> FunctionBuilder:
    """Convert the bitmasks to `column_indices` and `row_ends`, with no data-dependent branch."""
    builder = FunctionBuilder("compress_rows", "row_count depth")
    row_count, depth = builder.parameters
    cursor = builder.declare_local(get_buffer_address("column_indices"))
    set_bit_table = builder.declare_local(get_buffer_address("set_bit_table"))
    index_increment = Vector.from_int_lanes(0x08080808)  # BITS_PER_BYTE in every byte
    with builder.emit_loop(0, row_count) as i:
        word_address = builder.declare_local(get_buffer_address("nonzero_masks") + i * INT_BYTES)
        base_index = builder.declare_local(Vector.from_value(0))
        with builder.emit_loop(0, depth, INT_BITS):
            for byte_index in range(INT_BYTES):
                mask_byte = builder.declare_local(word_address.load_byte(byte_index))
                bit_indices = (set_bit_table + mask_byte * BITS_PER_BYTE).load_vector()
                # Store a whole vector, but advance the cursor only by the number of set bits.
                builder.store(cursor, bit_indices.apply_op("i8x16.add", base_index))
                builder.set_variable(cursor, cursor + mask_byte.apply_op("popcnt"))
                builder.set_variable(base_index, base_index.apply_op("i8x16.add", index_increment))
            builder.set_variable(word_address, word_address + MASK_WORD_STRIDE)
        builder.store(get_buffer_address("row_ends") + i * INT_BYTES, cursor)
    return builder


def _build_estimate_density() -> FunctionBuilder:
    """Estimate the fraction of non-zero elements, in sixteenths, from a low-discrepancy sample."""
    builder = FunctionBuilder(
        "estimate_density", "matrix rs cs row_count column_count", has_result=True
    )
    matrix, rs, cs, row_count, column_count = builder.parameters
    nonzero_count = builder.declare_local(Int.from_value(0))
    with builder.emit_loop(0, DENSITY_SAMPLE_COUNT) as sample:
        i = sample * row_count // DENSITY_SAMPLE_COUNT
        j = (sample * GOLDEN_NUMERATOR % GOLDEN_DENOMINATOR) * column_count // GOLDEN_DENOMINATOR
        builder.set_variable(nonzero_count, nonzero_count + _is_nonzero(matrix + i * rs + j * cs))
    builder.emit_return(nonzero_count.ceil_divide(DENSITY_SAMPLE_COUNT // DENSITY_SCALE))
    return builder


def build_functions() -> list[FunctionBuilder]:
    """Return the functions that the sparse path of `matmul` calls."""
    return [
        _build_mask_row_major(),
        _build_mask_column_major(),
        _build_compress_rows(),
        _build_estimate_density(),
    ]
