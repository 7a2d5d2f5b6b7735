"""An embedded assembler for the WebAssembly text format (WAT).

Python operators on `Int` and `Vector` build expressions, and a `FunctionBuilder` collects
statements. An expression is evaluated at each use unless `declare_local` stores it. A method that
stands for one instruction has that instruction's name (`eq`, `select`, `shuffle`, `store`).
"""

import re
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from typing import ClassVar, Self

VECTOR_BYTES = 16
INT_BYTES = 4  # also the size of a pointer in wasm32
INT_BITS = 32
INT_LANES = VECTOR_BYTES // INT_BYTES
FLOAT32_BYTES = 4


class _FloatType:
    """The floating-point type for which code is being generated."""

    itemsize = FLOAT32_BYTES

    @property
    def bits(self) -> int:
        return 8 * self.itemsize

    @property
    def lanes(self) -> int:
        return VECTOR_BYTES // self.itemsize

    @property
    def vector_shape(self) -> str:
        """The prefix of this type's vector instructions: `f32x4` or `f64x2`."""
        return f"f{self.bits}x{self.lanes}"

    @contextmanager
    def use_itemsize(self, itemsize: int) -> Iterator[None]:
        """Generate code for floats of `itemsize` bytes inside the `with` block."""
        previous_itemsize, self.itemsize = self.itemsize, itemsize
        try:
            yield
        finally:
            self.itemsize = previous_itemsize


dtype = _FloatType()


class Expression:
    """A WebAssembly expression, stored as folded WAT in `text`."""

    type_name: ClassVar[str]

    def __init__(self, text: str) -> None:
        self.text = text

    @property
    def instruction_prefix(self) -> str:
        return self.type_name

    @classmethod
    def from_value(cls, value: Expression | float) -> Self:
        """Convert a Python number to a constant, or wrap an expression's text in this class."""
        raise NotImplementedError

    def apply_op(self, instruction: str, *operands: Expression | float) -> Self:
        """Apply an instruction with this expression as its first operand.

        Args:
            instruction: A full name such as `i32x4.shl`, or a name such as `add`, which gets
                `instruction_prefix`.
            *operands: The remaining operands. Python numbers become constants of this type.

        Returns:
            The result, as an expression of this class.
        """
        if "." not in instruction:
            instruction = f"{self.instruction_prefix}.{instruction}"
        operand_text = " ".join(self.from_value(operand).text for operand in (self, *operands))
        return type(self)(f"({instruction} {operand_text})")

    def __add__(self, other: Expression | float) -> Self:
        return self.apply_op("add", other)

    def __sub__(self, other: Expression | float) -> Self:
        return self.apply_op("sub", other)

    def __mul__(self, other: Expression | float) -> Self:
        return self.apply_op("mul", other)

    def eq(self, other: Expression | float) -> Self:
        """Return the expression `self == other`."""
        return self.apply_op("eq", other)

    def ne(self, other: Expression | float) -> Self:
        """Return the expression `self != other`."""
        return self.apply_op("ne", other)


class Int(Expression):
    """An i32: a count, an address or a Boolean.

    Division and comparison are unsigned, and `~x` is logical negation (`x == 0`). The `offset` of
    each load is a constant number of bytes that is added to this address.
    """

    type_name = "i32"

    @classmethod
    def from_value(cls, value: Expression | float) -> Self:
        return cls(value.text if isinstance(value, Expression) else f"(i32.const {int(value)})")

    def __floordiv__(self, other: Int | int) -> Self:
        return self.apply_op("div_u", other)

    def __mod__(self, other: Int | int) -> Self:
        return self.apply_op("rem_u", other)

    def __and__(self, other: Int | int) -> Self:
        return self.apply_op("and", other)

    def __or__(self, other: Int | int) -> Self:
        return self.apply_op("or", other)

    def __invert__(self) -> Self:
        return self.apply_op("eqz")

    def __lt__(self, other: Int | int) -> Self:
        return self.apply_op("lt_u", other)

    def __gt__(self, other: Int | int) -> Self:
        return self.apply_op("gt_u", other)

    def select(self, if_true: Int | int, if_false: Int | int) -> Int:
        """Return `if_true` if this value is non-zero and `if_false` otherwise, without a branch."""
        true_text, false_text = Int.from_value(if_true).text, Int.from_value(if_false).text
        return Int(f"(select {true_text} {false_text} {self.text})")

    def clamp_max(self, limit: Int | int) -> Int:
        """Return the smaller of this value and `limit`."""
        return (self < limit).select(self, limit)

    def align_down(self, alignment: int) -> Int:
        """Round down to a multiple of `alignment`, which must be a power of two."""
        return self & -alignment

    def align_up(self, alignment: int) -> Int:
        """Round up to a multiple of `alignment`, which must be a power of two."""
        return (self + (alignment - 1)).align_down(alignment)

    def ceil_divide(self, divisor: int) -> Int:
        """Divide by `divisor` and round up."""
        return (self + (divisor - 1)) // divisor

    def load_int(self, offset: int = 0) -> Int:
        """Load the i32 at this address plus `offset`."""
        return Int(f"(i32.load offset={offset} {self.text})")

    def load_byte(self, offset: int = 0) -> Int:
        """Load the unsigned byte at this address plus `offset`."""
        return Int(f"(i32.load8_u offset={offset} {self.text})")

    def load_vector(self, offset: int = 0) -> Vector:
        """Load the 16 bytes at this address plus `offset`."""
        return Vector(f"(v128.load offset={offset} {self.text})")

    def load_splat(self, offset: int = 0) -> Vector:
        """Load the float at this address plus `offset` into every lane."""
        return Vector(f"(v128.load{dtype.bits}_splat offset={offset} {self.text})")


class Vector(Expression):
    """A v128 of four float32 or two float64 lanes. A comparison gives a mask for each lane."""

    type_name = "v128"

    @property
    def instruction_prefix(self) -> str:
        return dtype.vector_shape

    @classmethod
    def from_value(cls, value: Expression | float) -> Self:
        if isinstance(value, Expression):
            return cls(value.text)
        lane_text = " ".join([repr(float(value))] * dtype.lanes)
        return cls(f"(v128.const {dtype.vector_shape} {lane_text})")

    @classmethod
    def from_int_lanes(cls, *lanes: int) -> Self:
        """Return an i32x4 constant from four `lanes`, or from one that is repeated."""
        lane_text = " ".join(map(str, (lanes * INT_LANES)[:INT_LANES]))
        return cls(f"(v128.const i32x4 {lane_text})")

    def __truediv__(self, other: Vector | float) -> Self:
        return self.apply_op("div", other)

    def __and__(self, other: Vector) -> Self:
        return self.apply_op("v128.and", other)

    def __or__(self, other: Vector) -> Self:
        return self.apply_op("v128.or", other)

    def any_true(self) -> Int:
        """Return 1 if any bit is set, and 0 otherwise."""
        return Int(f"(v128.any_true {self.text})")

    def bitmask(self, shape: str) -> Int:
        """Gather the top bit of each lane of `shape` (such as `i8x16`), with lane 0 in bit 0."""
        return Int(f"({shape}.bitmask {self.text})")

    def bitselect(self, if_true: Vector | float, if_false: Vector | float) -> Vector:
        """Take the bits of `if_true` where this mask is set, and those of `if_false` elsewhere."""
        return Vector.from_value(if_true).apply_op("v128.bitselect", if_false, self)

    def shuffle(self, other: Vector, *lanes: int) -> Vector:
        """Gather four 32-bit `lanes`: indices 0 to 3 are this vector's and 4 to 7 are `other`'s."""
        byte_indices = [INT_BYTES * lane + byte for lane in lanes for byte in range(INT_BYTES)]
        return self.apply_op(f"i8x16.shuffle {' '.join(map(str, byte_indices))}", other)


class FunctionBuilder:
    """Collects the statements of one exported WebAssembly function.

    Args:
        name: The name under which the function is called and exported.
        parameter_names: Names separated by spaces. Every parameter is an i32.
        has_result: Whether the function returns an i32.

    Attributes:
        parameters: An expression for each parameter, in order.
    """

    def __init__(self, name: str, parameter_names: str, *, has_result: bool = False) -> None:
        self.name = name
        self.has_result = has_result
        self._parameter_names = parameter_names.split()
        self.parameters = [Int(f"(local.get ${name})") for name in self._parameter_names]
        self._locals: list[str] = []
        self._statements: list[str] = []

    def emit_statement(self, statement: str) -> None:
        """Append the WAT in `statement` to the function's body."""
        self._statements.append(statement)

    def declare_local[T: Expression](self, value: T) -> T:
        """Evaluate `value` once into a new local variable, and return that variable."""
        identifier = f"$v{len(self._locals)}"
        self._locals.append(f"(local {identifier} {value.type_name})")
        variable = type(value)(f"(local.get {identifier})")
        self.set_variable(variable, value)
        return variable

    def set_variable[T: Expression](self, variable: T, value: T) -> None:
        """Assign `value` to `variable`, which is a local, a parameter or a global."""
        set_instruction = variable.text.removesuffix(")").replace(".get", ".set")
        self.emit_statement(f"{set_instruction} {value.text})")

    def store(self, address: Int, value: Int | Vector, offset: int = 0) -> None:
        """Write `value` at `address` plus `offset` bytes."""
        instruction = f"{value.type_name}.store offset={offset}"
        self.emit_statement(f"({instruction} {address.text} {value.text})")

    def store_first_lane(self, address: Int, value: Vector) -> None:
        """Write the float in lane 0 of `value` at `address`."""
        self.emit_statement(f"(v128.store{dtype.bits}_lane 0 {address.text} {value.text})")

    def emit_call(self, name: str, *arguments: Int | int) -> None:
        """Call the function `name`, which has no result, with `arguments`."""
        self.emit_statement(build_call(name, *arguments).text)

    def emit_return(self, value: Int | None = None) -> None:
        """Return from the function, with `value` if it has a result."""
        self.emit_statement(f"(return {value.text if value else ''})")

    @contextmanager
    def emit_if(self, condition: Int) -> Iterator[None]:
        """Run the statements of the `with` block only if `condition` is non-zero."""
        self.emit_statement(f"(if {condition.text} (then")
        yield
        self.emit_statement("))")

    @contextmanager
    def emit_loop(self, start: Int | int, stop: Int | int, step: Int | int = 1) -> Iterator[Int]:
        """Repeat the statements of the `with` block, like `for index in range(start, stop, step)`.

        Args:
            start: The first index.
            stop: The exclusive upper bound, evaluated once and compared as unsigned.
            step: The positive increment.

        Yields:
            The index variable.
        """
        index = self.declare_local(Int.from_value(start))
        end = self.declare_local(Int.from_value(stop))
        with self.emit_if(index < end):
            self.emit_statement("(loop")
            yield index
            self.set_variable(index, index + step)
            self.emit_statement(f"(br_if 0 {(index < end).text}))")

    def render_text(self) -> str:
        """Return the function's definition as WAT."""
        signature = [f"(param ${name} i32)" for name in self._parameter_names]
        if self.has_result:
            signature.append("(result i32)")
        prologue, body = _hoist_vector_constants("\n".join(self._statements))
        lines = [*signature, *self._locals, *prologue, body]
        return f'(func ${self.name} (export "{self.name}")\n' + "\n".join(lines) + ")"


def _hoist_vector_constants(body: str) -> tuple[list[str], str]:
    """Move non-zero vector constants into locals, because browsers rebuild them at every use.

    Returns:
        The lines that declare and initialise the locals, and the body that reads them.
    """
    prologue: list[str] = []
    constants = dict.fromkeys(re.findall(r"\(v128\.const [^)]*\)", body))
    for index, constant in enumerate(constants):
        if constant != Vector.from_value(0).text:
            body = body.replace(constant, f"(local.get $c{index})")
            prologue.insert(0, f"(local $c{index} v128)")  # declarations precede all statements
            prologue.append(f"(local.set $c{index} {constant})")
    return prologue, body


def build_call(name: str, *arguments: Int | int) -> Int:
    """Return an expression for the result of calling the function `name` with `arguments`."""
    argument_text = " ".join(Int.from_value(argument).text for argument in arguments)
    return Int(f"(call ${name} {argument_text})")


# The address of the scratch buffer that `digitlab.simd` allocates for the kernels.
WORKSPACE_ADDRESS = Int("(global.get $workspace)")


def render_module(functions: Sequence[FunctionBuilder]) -> str:
    """Render an Emscripten shared library as WAT.

    It imports the interpreter's memory and function table, so it can access NumPy's arrays and
    call NumPy's loops.

    Args:
        functions: The functions to define and export.

    Returns:
        The text of the module.
    """
    return "\n".join(
        [
            # The dynamic linker requires this section. It reserves no memory and no table entries.
            '(module (@custom "dylink.0" (before first) "\\01\\04\\00\\00\\00\\00")',
            "(type $ufunc_loop (func (param i32 i32 i32 i32)))",
            '(import "env" "memory" (memory 0))',
            '(import "env" "__indirect_function_table" (table 0 funcref))',
            "(global $workspace (mut i32) (i32.const 0))",
            *(function.render_text() for function in functions),
            ")",
        ]
    )
