"""`Lanes`: a float for each row of a tile, held in vector registers inside a kernel.

Only generic LLVM operations are used, so every CPU compiles them. The tile is as wide as lets four
`Lanes` of running sums, one of rows and a broadcast number stay in the target's registers.
"""

from collections.abc import Callable
from typing import Any

from llvmlite import binding, ir
from numba import extending, types
from numba.core import cgutils, codegen, config
from numba.extending import models, register_model

intrinsic: Any = extending.intrinsic  # kernels call these without their first argument


def _registers() -> tuple[int, int]:
    """The floats in a vector register of numba's target, and the registers in one `Lanes`."""
    asked = vars(config)["CPU_FEATURES"]
    features = codegen.get_host_cpu_features() if asked is None else asked
    if "+avx512f" in features.split(","):
        return 16, 4
    if "+avx" in features.split(","):
        return 8, 3
    return 4, 4 if binding.get_process_triple().startswith(("aarch64", "arm64")) else 2


_WIDTH, _PARTS = _registers()
LANES = _WIDTH * _PARTS
"""The float32 numbers in one `Lanes`."""
DOUBLE_LANES = LANES // 2
"""The float64 numbers in one `Lanes`."""


class _Lanes(types.Type):
    def __init__(self, dtype: Any) -> None:
        self.dtype = dtype
        super().__init__(name=f"Lanes({dtype})")


def _vector(dtype: Any) -> Any:
    return (
        ir.VectorType(ir.FloatType(), _WIDTH) if dtype == types.float32 else ir.VectorType(ir.DoubleType(), _WIDTH // 2)
    )


@register_model(_Lanes)
class _LanesModel(models.PrimitiveModel):
    def __init__(self, manager: Any, lanes: _Lanes) -> None:
        super().__init__(manager, lanes, ir.ArrayType(_vector(lanes.dtype), _PARTS))


def _lane_by_lane(operation: Callable[..., Any], *operands: Any) -> tuple[Any, Any]:
    """The signature and code of `operation(builder, *vectors)` on each register of `Lanes` of one type."""

    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        parts = zip(*(cgutils.unpack_tuple(builder, lanes, _PARTS) for lanes in arguments), strict=True)
        return cgutils.pack_array(builder, [operation(builder, *part) for part in parts])

    return operands[0](*[operands[0]] * len(operands)), generate


def _llvm(name: str) -> Callable[..., Any]:
    def operation(builder: Any, *vectors: Any) -> Any:
        vector = vectors[0].type
        full_name = f"llvm.{name}.v{vector.count}{vector.element.intrinsic_name}"
        function_type = ir.FunctionType(vector, [vector] * len(vectors))
        return builder.call(cgutils.get_or_insert_function(builder.module, function_type, full_name), vectors)

    return operation


def _select_less(builder: Any, a: Any, b: Any, then: Any, otherwise: Any) -> Any:
    return builder.select(builder.fcmp_ordered("<", a, b), then, otherwise)


def _pointers(context: Any, builder: Any, signature: Any, arguments: Any) -> list[Any]:
    data = context.make_array(signature.args[0])(context, builder, arguments[0]).data
    first = builder.bitcast(builder.gep(data, [arguments[1]]), _vector(signature.args[0].dtype).as_pointer())
    return [cgutils.gep(builder, first, part) for part in range(_PARTS)]


@intrinsic
def load(typing: Any, array: Any, start: Any) -> Any:
    """`Lanes` from `array.flat[start:]` of a C-ordered float array, unchecked."""

    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        pointers = _pointers(context, builder, signature, arguments)
        return cgutils.pack_array(builder, [builder.load(pointer, align=4) for pointer in pointers])

    return _Lanes(array.dtype)(array, types.intp), generate


@intrinsic
def store(typing: Any, array: Any, start: Any, lanes: Any) -> Any:
    """Write `lanes` to `array.flat[start:]`, unchecked."""

    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> None:
        for part, pointer in enumerate(_pointers(context, builder, signature, arguments)):
            builder.store(builder.extract_value(arguments[2], part), pointer, align=4)

    return types.void(array, types.intp, _Lanes(array.dtype)), generate


@intrinsic
def splat(typing: Any, number: Any) -> Any:
    """A float32 or float64 `number` in every lane."""

    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        vector = _vector(number)
        first = builder.insert_element(vector(ir.Undefined), arguments[0], ir.IntType(32)(0))
        everywhere = builder.shuffle_vector(first, first, ir.VectorType(ir.IntType(32), vector.count)(None))
        return cgutils.pack_array(builder, [everywhere] * _PARTS)

    return _Lanes(number)(number), generate


@intrinsic
def add(typing: Any, a: Any, b: Any) -> Any:
    return _lane_by_lane(ir.IRBuilder.fadd, a, b)


@intrinsic
def subtract(typing: Any, a: Any, b: Any) -> Any:
    return _lane_by_lane(ir.IRBuilder.fsub, a, b)


@intrinsic
def multiply(typing: Any, a: Any, b: Any) -> Any:
    return _lane_by_lane(ir.IRBuilder.fmul, a, b)


@intrinsic
def divide(typing: Any, a: Any, b: Any) -> Any:
    return _lane_by_lane(ir.IRBuilder.fdiv, a, b)


@intrinsic
def multiply_add(typing: Any, a: Any, b: Any, c: Any) -> Any:
    """`a * b + c`, in one instruction where the CPU has it."""
    return _lane_by_lane(_llvm("fmuladd"), a, b, c)


@intrinsic
def square_root(typing: Any, a: Any) -> Any:
    return _lane_by_lane(_llvm("sqrt"), a)


@intrinsic
def absolute(typing: Any, a: Any) -> Any:
    return _lane_by_lane(_llvm("fabs"), a)


@intrinsic
def minimum(typing: Any, a: Any, b: Any) -> Any:
    """`a if a < b else b`, so a NaN in `a` is passed over."""
    return _lane_by_lane(lambda builder, a, b: _select_less(builder, a, b, a, b), a, b)


@intrinsic
def maximum(typing: Any, a: Any, b: Any) -> Any:
    """`a if a > b else b`, so a NaN in `a` is passed over."""
    return _lane_by_lane(lambda builder, a, b: _select_less(builder, b, a, a, b), a, b)


@intrinsic
def where_less(typing: Any, a: Any, b: Any, then: Any, otherwise: Any) -> Any:
    """`then if a < b else otherwise`."""
    return _lane_by_lane(_select_less, a, b, then, otherwise)


@intrinsic
def exponent(typing: Any, a: Any) -> Any:
    """`floor(log2(a))` of positive, normal float64 numbers."""

    def operation(builder: Any, vector: Any) -> Any:
        bits = ir.VectorType(ir.IntType(64), vector.type.count)
        biased = builder.lshr(builder.bitcast(vector, bits), bits([52] * bits.count))
        # As the low bits of 2^52, an integer becomes a float without a conversion, which AVX2 lacks.
        shifted = builder.bitcast(builder.or_(biased, bits([1075 << 52] * bits.count)), vector.type)
        return builder.fsub(shifted, vector.type([2.0**52 + 1023] * bits.count))

    return _lane_by_lane(operation, a)


@intrinsic
def power_of_two(typing: Any, a: Any) -> Any:
    """`2 ** a` of whole float64 numbers from -1022 to 1023."""

    def operation(builder: Any, vector: Any) -> Any:
        bits = ir.VectorType(ir.IntType(64), vector.type.count)
        biased = builder.bitcast(builder.fadd(vector, vector.type([2.0**52 + 1023] * bits.count)), bits)
        return builder.bitcast(builder.shl(biased, bits([52] * bits.count)), vector.type)

    return _lane_by_lane(operation, a)


@intrinsic
def prefetch(typing: Any, array: Any, start: Any) -> Any:
    """Begin to fetch the cache line of `array.flat[start]`. It may lie past the end."""

    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> None:
        pointer = builder.bitcast(_pointers(context, builder, signature, arguments)[0], cgutils.voidptr_t)
        function_type = ir.FunctionType(ir.VoidType(), [pointer.type, *[cgutils.int32_t] * 3])
        function = cgutils.get_or_insert_function(builder.module, function_type, "llvm.prefetch.p0")
        builder.call(function, [pointer, *map(cgutils.int32_t, (0, 3, 1))])  # to read, into all levels, as data

    return types.void(array, types.intp), generate
