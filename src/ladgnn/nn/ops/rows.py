"""Lets Numba kernels compute with whole matrix rows, held in SIMD registers.

Numba's own loops cannot keep a row in registers while they walk a neighbour list. Here `row(x, i,
width)` is one LLVM vector, arithmetic acts on all its entries, and `put` stores it. The width
is fixed when a kernel is compiled, so `@per_width` compiles, and caches on disk, one per width.
"""

import operator
from collections.abc import Callable
from functools import cache
from typing import Any

import numpy as np
from llvmlite import ir
from numba.core import cgutils, types
from numba.extending import intrinsic, lower_builtin, models, register_model, type_callable

from ladgnn.nn.ops.kernel_cache import kernel

FLOAT = ir.FloatType()
LANE = ir.IntType(32)


@kernel
def empty(rows: int, columns: int) -> Any:
    """A float32 matrix that starts on a cache line, so that no vector load spans two."""
    memory = np.empty(rows * columns + 15, np.float32)
    start = -np.int64(memory.ctypes.data) % 64 // 4
    return memory[start : start + rows * columns].reshape(rows, columns)


def per_width(define: Callable[..., Any]) -> Callable[..., Any]:
    """Compile the function that `define(*widths)` returns, the first time those widths are used."""

    @cache
    def compiled(*widths: int) -> Any:
        function = define(*widths)
        # Numba names cache files and symbols after the function.
        function.__qualname__ = "_".join(map(str, [define.__name__, *widths]))
        return kernel(function)

    return compiled


class Row(types.Type):
    def __init__(self, width: int) -> None:
        self.width = width
        self.vector = ir.VectorType(FLOAT, width)
        super().__init__(f"Row{width}")


@register_model(Row)
class _RowModel(models.PrimitiveModel):
    def __init__(self, manager: Any, row_type: Row) -> None:
        super().__init__(manager, row_type, row_type.vector)


def _address(context: Any, builder: Any, signature: Any, values: Any, row_type: Row) -> Any:
    matrix = context.make_array(signature.args[0])(context, builder, values[0])
    index = context.cast(builder, values[1], signature.args[1], types.intp)
    return builder.gep(matrix.data, [builder.mul(index, index.type(row_type.width))])


@intrinsic(prefer_literal=True)
def row(typing_context: Any, matrix: Any, index: Any, width: Any) -> Any:
    """Row `index` of a contiguous float32 array, seen as rows of `width`. Bounds are unchecked."""
    row_type = Row(width.literal_value)

    def generate(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        address = _address(context, builder, signature, values, row_type)
        return builder.load(builder.bitcast(address, row_type.vector.as_pointer()), align=4)

    return row_type(matrix, index, width), generate


@intrinsic
def put(typing_context: Any, matrix: Any, index: Any, value: Any) -> Any:
    """The inverse of `row`."""

    def generate(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        address = _address(context, builder, signature, values, value)
        builder.store(values[2], builder.bitcast(address, value.vector.as_pointer()), align=4)
        return context.get_dummy_value()

    return types.none(matrix, index, value), generate


def _masked(context: Any, builder: Any, signature: Any, values: Any, row_type: Row) -> Any:
    """For the arguments (array, start, count): where that run lies, and the lanes it fills."""
    memory = context.make_array(signature.args[0])(context, builder, values[0])
    lanes = ir.VectorType(LANE, row_type.width)
    count = builder.insert_element(lanes(None), builder.trunc(values[2], LANE), LANE(0))
    numbers = lanes([LANE(lane) for lane in range(row_type.width)])
    mask = builder.icmp_signed("<", numbers, _lanes(builder, count, [0] * row_type.width))
    return builder.gep(memory.data, [values[1]]), LANE(4), mask


def _call(builder: Any, name: str, result: Any, arguments: list[Any], **options: Any) -> Any:
    signature = ir.FunctionType(result, [argument.type for argument in arguments])
    function = cgutils.get_or_insert_function(builder.module, signature, f"llvm.{name}")
    return builder.call(function, arguments, **options)


@intrinsic(prefer_literal=True)
def part(typing_context: Any, memory: Any, start: Any, count: Any, width: Any) -> Any:
    """A row of `width`: up to `count` entries from the flat position `start` on, then zeros."""
    row_type = Row(width.literal_value)

    def generate(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        arguments = [*_masked(context, builder, signature, values, row_type), row_type.vector(None)]
        return _call(builder, f"masked.load.v{row_type.width}f32.p0", row_type.vector, arguments)

    return row_type(memory, types.intp, types.intp, width), generate


@intrinsic
def put_part(typing_context: Any, memory: Any, start: Any, count: Any, value: Any) -> Any:
    """The inverse of `part`."""

    def generate(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        arguments = [values[3], *_masked(context, builder, signature, values, value)]
        _call(builder, f"masked.store.v{value.width}f32.p0", ir.VoidType(), arguments)
        return context.get_dummy_value()

    return types.none(memory, types.intp, types.intp, value), generate


@intrinsic(prefer_literal=True)
def zeros(typing_context: Any, width: Any) -> Any:
    row_type = Row(width.literal_value)
    return row_type(width), lambda *_: ir.Constant(row_type.vector, None)


def _as_vectors(context: Any, builder: Any, signature: Any, values: Any) -> list[Any]:
    """The arguments, with each scalar repeated along a row."""
    vector = signature.return_type.vector
    vectors = []
    for value, value_type in zip(values, signature.args, strict=True):
        if not isinstance(value_type, Row):
            scalar = context.cast(builder, value, value_type, types.float32)
            one = builder.insert_element(ir.Constant(vector, None), scalar, LANE(0))
            value = _lanes(builder, one, [0] * vector.count)
        vectors.append(value)
    return vectors


@intrinsic
def if_positive(typing_context: Any, test: Any, then: Any, otherwise: Any) -> Any:
    """Entry by entry, `otherwise` where test <= 0 and `then` elsewhere, so NaN is not lost."""

    def generate(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        tested, yes, no = _as_vectors(context, builder, signature, values)
        positive = builder.fcmp_unordered(">", tested, ir.Constant(test.vector, None))
        return builder.select(positive, yes, no)

    return test(test, then, otherwise), generate


def _lanes(builder: Any, vector: Any, lanes: Any) -> Any:
    chosen = [LANE(lane) for lane in lanes]
    return builder.shuffle_vector(vector, vector, ir.VectorType(LANE, len(chosen))(chosen))


def _sum(builder: Any, vector: Any) -> Any:
    name = f"vector.reduce.fadd.v{vector.type.count}f32"
    return _call(builder, name, FLOAT, [FLOAT(-0.0), vector], fastmath=["reassoc"])


@intrinsic
def total(typing_context: Any, value: Any) -> Any:
    """The sum of a row's entries."""
    return types.float32(value), lambda context, builder, _, values: _sum(builder, values[0])


@intrinsic(prefer_literal=True)
def block_totals(typing_context: Any, value: Any, blocks: Any) -> Any:
    """Cut a row into equal blocks and sum each: (a, b, c, d), 2 -> (a + b, c + d)."""
    row_type = Row(blocks.literal_value)

    def generate(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        result = ir.Constant(row_type.vector, None)
        for k, lanes in enumerate(np.split(np.arange(value.width), row_type.width)):
            block = _lanes(builder, values[0], lanes.tolist())
            result = builder.insert_element(result, _sum(builder, block), LANE(k))
        return result

    return row_type(value, blocks), generate


@intrinsic(prefer_literal=True)
def spread(typing_context: Any, value: Any, times: Any) -> Any:
    """Repeat each entry: (a, b), 2 -> (a, a, b, b)."""
    lanes = np.arange(value.width).repeat(times.literal_value).tolist()
    return Row(len(lanes))(value, times), lambda _, builder, __, v: _lanes(builder, v[0], lanes)


def _define_operator(function: Any, instruction: str) -> None:
    def result_type(left: Any, right: Any) -> Row | None:
        return left if isinstance(left, Row) else right if isinstance(right, Row) else None

    def generate(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        left, right = _as_vectors(context, builder, signature, values)
        return getattr(builder, instruction)(left, right, flags=["contract"])

    type_callable(function)(lambda context: result_type)
    for operands in [(Row, Row), (Row, types.Number), (types.Number, Row)]:
        lower_builtin(function, *operands)(generate)


for _name, _instruction in [("add", "fadd"), ("sub", "fsub"), ("mul", "fmul"), ("truediv", "fdiv")]:
    _define_operator(getattr(operator, _name), _instruction)
    _define_operator(getattr(operator, f"i{_name}"), _instruction)
