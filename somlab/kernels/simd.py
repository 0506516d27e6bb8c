"""`Lanes`: a float32 for each row of a tile, held in vector registers inside a kernel.

Only generic LLVM operations are used, so every CPU compiles them. The tile is as wide as lets four
`Lanes` of running sums, one of rows and a broadcast number stay in the target's registers.
"""

from collections.abc import Callable
from typing import Any

from llvmlite import binding, ir
from numba import types
from numba.core import cgutils, codegen, config
from numba.extending import intrinsic, models, register_model


def _registers() -> tuple[int, int]:
    """The floats in a vector register of numba's target, and the registers in one `Lanes`."""
    features = codegen.get_host_cpu_features() if config.CPU_FEATURES is None else config.CPU_FEATURES
    if "+avx512f" in features.split(","):
        return 16, 4
    if "+avx" in features.split(","):
        return 8, 3
    return 4, 4 if binding.get_process_triple().startswith(("aarch64", "arm64")) else 2


_WIDTH, _PARTS = _registers()
LANES = _WIDTH * _PARTS

_VECTOR = ir.VectorType(ir.FloatType(), _WIDTH)
_VECTORS = ir.ArrayType(_VECTOR, _PARTS)


class _LanesType(types.Type):
    def __init__(self) -> None:
        super().__init__(name=f"Lanes{_PARTS}x{_WIDTH}")


@register_model(_LanesType)
class _LanesModel(models.PrimitiveModel):
    def __init__(self, manager: Any, numba_type: Any) -> None:
        super().__init__(manager, numba_type, _VECTORS)


_lanes = _LanesType()


def _lane_by_lane(n_arguments: int, operation: Callable[..., Any]) -> tuple[Any, Any]:
    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        parts = zip(*(cgutils.unpack_tuple(builder, lanes, _PARTS) for lanes in arguments), strict=True)
        return cgutils.pack_array(builder, [operation(builder, *part) for part in parts])

    return _lanes(*[_lanes] * n_arguments), generate


def _pointers(context: Any, builder: Any, signature: Any, arguments: Any) -> list[Any]:
    data = context.make_array(signature.args[0])(context, builder, arguments[0]).data
    starts = (builder.add(arguments[1], arguments[1].type(part * _WIDTH)) for part in range(_PARTS))
    return [builder.bitcast(builder.gep(data, [start]), _VECTOR.as_pointer()) for start in starts]


@intrinsic
def load(typing: Any, array: Any, start: Any) -> Any:
    """`array.flat[start : start + LANES]` of a C-ordered float32 array, unchecked."""

    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        pointers = _pointers(context, builder, signature, arguments)
        return cgutils.pack_array(builder, [builder.load(pointer, align=4, typ=_VECTOR) for pointer in pointers])

    return _lanes(array, types.intp), generate


@intrinsic
def store(typing: Any, array: Any, start: Any, lanes: Any) -> Any:
    """`array.flat[start : start + LANES] = lanes`, unchecked."""

    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> None:
        for part, pointer in enumerate(_pointers(context, builder, signature, arguments)):
            builder.store(builder.extract_value(arguments[2], part), pointer, align=4)

    return types.void(array, types.intp, _lanes), generate


@intrinsic
def splat(typing: Any, number: Any) -> Any:
    """`number` in every lane."""

    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        first = builder.insert_element(_VECTOR(ir.Undefined), arguments[0], ir.IntType(32)(0))
        vector = builder.shuffle_vector(first, first, ir.VectorType(ir.IntType(32), _WIDTH)(None))
        return cgutils.pack_array(builder, [vector] * _PARTS)

    return _lanes(types.float32), generate


@intrinsic
def add(typing: Any, a: Any, b: Any) -> Any:
    """`a + b`."""
    return _lane_by_lane(2, lambda builder, a, b: builder.fadd(a, b))


@intrinsic
def multiply_add(typing: Any, a: Any, b: Any, c: Any) -> Any:
    """`a * b + c`, in one instruction where the CPU has it."""

    def operation(builder: Any, *vectors: Any) -> Any:
        function_type = ir.FunctionType(_VECTOR, [_VECTOR] * 3)
        function = cgutils.get_or_insert_function(builder.module, function_type, f"llvm.fmuladd.v{_WIDTH}f32")
        return builder.call(function, vectors)

    return _lane_by_lane(3, operation)


@intrinsic
def minimum(typing: Any, a: Any, b: Any) -> Any:
    """`a if a < b else b`, so a NaN in `a` is passed over."""
    return _lane_by_lane(2, lambda builder, a, b: builder.select(builder.fcmp_ordered("<", a, b), a, b))


@intrinsic
def where_less(typing: Any, a: Any, b: Any, then: Any, otherwise: Any) -> Any:
    """`then if a < b else otherwise`."""
    return _lane_by_lane(4, lambda builder, a, b, *choices: builder.select(builder.fcmp_ordered("<", a, b), *choices))
