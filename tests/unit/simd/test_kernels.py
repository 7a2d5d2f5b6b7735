"""Hypothesis generates the cases, and `kernel_cases.py` runs them on NumPy in Pyodide."""

import json
import math
import subprocess
from pathlib import Path

import pytest
from hypothesis import example, given, settings
from hypothesis import strategies as st

from digitlab.simd import REPLACED_UFUNCS
from sitebuild import kernels, runtime
from sitebuild.kernels.elementwise import BINARY_OPERATIONS, PAIRWISE_BLOCK_SIZE
from sitebuild.kernels.workspace import BLOCK_DEPTH, BLOCK_ROWS
from sitebuild.tools import PACKAGE_DIR, find_executable

pytestmark = pytest.mark.xdist_group("pyodide")
TEST_DIRECTORY = Path(__file__).parent
MAX_ELEMENT_COUNT = 50_000

WRITABLE_LAYOUTS = st.sampled_from(["contiguous", "padded", "transposed", "strided", "reversed"])
READABLE_LAYOUTS = WRITABLE_LAYOUTS | st.just("broadcast")
SEEDS = st.integers(0, 999)
SPECIAL_COUNTS = st.sampled_from([0, 0, 1, 6])
DENSITIES = st.sampled_from([1.0, 0.5, 0.1, 0.0])
# Small sizes, then sizes at the boundaries of a panel (52 float32) and of a block.
MATRIX_SIZES = st.integers(0, 45) | st.sampled_from(
    [52, 53, 100, 128, 161, BLOCK_DEPTH, BLOCK_DEPTH + 1, BLOCK_ROWS + 1]
)
DOT_SIZES = st.integers(0, 3) | st.sampled_from([17, 40])
DOT_AXES = st.lists(DOT_SIZES, max_size=2)
DOT_DTYPES = st.sampled_from(["f8", "f8", "f4", "f4", "i8", "u1", "?", "f2"])
AXIS_LENGTHS = st.integers(0, 40) | st.sampled_from([PAIRWISE_BLOCK_SIZE, PAIRWISE_BLOCK_SIZE + 1])
ELEMENTWISE_SHAPES = st.lists(AXIS_LENGTHS, min_size=1, max_size=3).filter(
    lambda shape: math.prod(shape) < MAX_ELEMENT_COUNT
)
UNARY_CALL_FORMS = ["new_output", "in_place", "output_before_input", "output_after_input", "masked"]
BINARY_CALL_FORMS = [
    *UNARY_CALL_FORMS,
    "scalar_left",
    "scalar_right",
    "reduce_first_axis",
    "reduce_last_axis",
    "accumulate",
    "outer",
    "at",
]


@pytest.fixture(scope="module")
def call_in_pyodide(tmp_path_factory):
    kernels_directory = tmp_path_factory.mktemp("kernels")
    for itemsize in REPLACED_UFUNCS:
        (kernels_directory / f"{itemsize}.so").write_bytes(kernels.assemble_module(itemsize))
    command = [
        find_executable("node"),
        TEST_DIRECTORY / "pyodide_host.js",
        runtime.get_numpy_directory(),
        PACKAGE_DIR.parent,
        TEST_DIRECTORY,
        kernels_directory,
    ]
    with subprocess.Popen(
        command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True
    ) as host:

        def call_function(name, *arguments):
            print(json.dumps([name, *arguments]), file=host.stdin, flush=True)
            response = json.loads(host.stdout.readline())
            assert "error" not in response, response["error"]
            return response["value"]

        yield call_function


def test_installation_replaces_the_stock_loops(call_in_pyodide):
    assert call_in_pyodide("is_exp_replaced") is True
    assert call_in_pyodide("is_dot_replaced") is True


@pytest.mark.parametrize("dtype", ["f4", "f8"])
@settings(max_examples=300)
@given(
    SEEDS,
    st.sampled_from([(), (), (), (3,), (2, 2), (0,)]),
    MATRIX_SIZES,
    MATRIX_SIZES | st.just(1),
    MATRIX_SIZES,
    st.tuples(READABLE_LAYOUTS, READABLE_LAYOUTS, WRITABLE_LAYOUTS),
    st.tuples(DENSITIES, DENSITIES),
    SPECIAL_COUNTS,
)
# K beyond 16 bits, sparse and dense; then more than one block in every dimension.
@example(0, (), 9, 70_001, 13, ("contiguous", "transposed", "contiguous"), (0.2, 1.0), 0)
@example(0, (), 5, 70_001, 6, ("transposed", "contiguous", "strided"), (1.0, 1.0), 1)
@example(0, (), 450, 330, 1030, ("contiguous", "contiguous", "transposed"), (0.3, 1.0), 1)
def test_matmul_is_bitwise_equal_to_stock(
    call_in_pyodide, dtype, seed, batch_shape, M, K, N, layouts, densities, special_count
):
    call_in_pyodide(
        "check_matmul", seed, batch_shape, M, K, N, layouts, densities, special_count, dtype
    )


@st.composite
def generate_dot_shapes(draw):
    """Draw two shapes of up to three axes: usually compatible, sometimes scalar or mismatched."""
    inner_size, a_axes, b_axes = draw(DOT_SIZES), draw(DOT_AXES), draw(DOT_AXES)
    a_shape = [*a_axes, inner_size]
    b_shape = [*b_axes[:-1], inner_size, *b_axes[-1:]]
    omit_inner_axis = draw(st.integers(0, 3)) == 3
    is_b_scalar = draw(st.integers(0, 5)) == 5
    return a_axes if omit_inner_axis else a_shape, [] if is_b_scalar else b_shape


@settings(max_examples=500)
@given(
    SEEDS,
    generate_dot_shapes(),
    st.tuples(DOT_DTYPES, DOT_DTYPES),
    st.tuples(READABLE_LAYOUTS, READABLE_LAYOUTS),
    st.sampled_from(["ndarray"] * 4 + ["subclass", "masked", "list"]),
    st.sampled_from(["function", "method", "out"]),
)
def test_dot_equals_stock_in_every_call_form(
    call_in_pyodide, seed, shapes, dtypes, layouts, operand_type, call_form
):
    call_in_pyodide("check_dot", seed, shapes, dtypes, layouts, operand_type, call_form)


@pytest.mark.parametrize(
    ("name", "itemsize"),
    [
        (name, itemsize)
        for itemsize, names in REPLACED_UFUNCS.items()
        for name in names
        if name != "matmul"
    ],
)
def test_elementwise_loop_matches_stock(call_in_pyodide, name, itemsize):
    @settings(max_examples=100)
    @given(
        SEEDS,
        ELEMENTWISE_SHAPES,
        st.tuples(WRITABLE_LAYOUTS, READABLE_LAYOUTS),
        st.sampled_from(BINARY_CALL_FORMS if name in BINARY_OPERATIONS else UNARY_CALL_FORMS),
        st.sampled_from([0, 3, 60]),
    )
    def check_case(seed, shape, layouts, call_form, special_count):
        case = seed, shape, layouts, call_form, special_count
        call_in_pyodide("check_elementwise", name, *case, f"f{itemsize}")

    check_case()


@given(
    SEEDS,
    st.lists(st.integers(0, 70), min_size=1, max_size=2),
    st.tuples(READABLE_LAYOUTS, WRITABLE_LAYOUTS),
    SPECIAL_COUNTS,
)
def test_uint8_times_float32_equals_cast_then_multiply(
    call_in_pyodide, seed, shape, layouts, special_count
):
    call_in_pyodide("check_uint8_multiply", seed, shape, layouts, special_count)


@pytest.mark.parametrize(("name", "max_ulps"), [("exp", 1.5), ("tanh", 3), ("log1p", 2)])
def test_error_is_within_the_documented_bound(call_in_pyodide, name, max_ulps):
    call_in_pyodide("check_error_bound", name, max_ulps)


@pytest.mark.parametrize("seed", range(3))
def test_indirect_callers_match_float64(call_in_pyodide, seed):
    call_in_pyodide("check_indirect_callers", seed)
