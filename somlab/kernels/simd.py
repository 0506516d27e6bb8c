"""`Lanes`: a number for each row of a tile, held in vector registers inside a kernel.

Every operation has a generic form in LLVM, so every CPU compiles them. The tile is as wide as lets four
`Lanes` of running sums, one of rows and a broadcast number stay in the target's registers.
"""

from collections.abc import Callable
from functools import reduce
from typing import Any

from llvmlite import binding, ir
from numba import extending, types
from numba.core import cgutils, codegen, config
from numba.extending import models, register_model

intrinsic: Any = extending.intrinsic  # kernels call these without their first argument


def _target_features() -> list[str]:
    asked = vars(config)["CPU_FEATURES"]
    return (codegen.get_host_cpu_features() if asked is None else asked).split(",")


def _registers() -> tuple[int, int, str | None]:
    """The floats in a vector register of numba's target, the registers in one `Lanes`, and x86's pair product."""
    features, processor = _target_features(), binding.get_process_triple()
    if "+avx512bw" in features:
        return 16, 4, "llvm.x86.avx512.pmaddw.d.512"
    if "+avx2" in features:
        return 8, 3, "llvm.x86.avx2.pmadd.wd"
    if processor.startswith("x86_64"):
        return 4, 2, "llvm.x86.sse2.pmadd.wd"
    return 4, 4 if processor.startswith(("aarch64", "arm64")) else 2, None


_WIDTH, _PARTS, _PAIR_PRODUCT = _registers()
LANES = _WIDTH * _PARTS
"""The float32 or int32 numbers in one `Lanes`."""
DOUBLE_LANES = LANES // 2
"""The float64 numbers in one `Lanes`."""


class _Lanes(types.Type):
    def __init__(self, dtype: Any) -> None:
        self.dtype = dtype
        super().__init__(name=f"Lanes({dtype})")


def _vector(dtype: Any) -> Any:
    if dtype == types.float64:
        return ir.VectorType(ir.DoubleType(), _WIDTH // 2)
    return ir.VectorType(ir.FloatType() if dtype == types.float32 else ir.IntType(32), _WIDTH)


@register_model(_Lanes)
class _LanesModel(models.PrimitiveModel):
    def __init__(self, manager: Any, lanes: _Lanes) -> None:
        super().__init__(manager, lanes, ir.ArrayType(_vector(lanes.dtype), _PARTS))


def _lane_by_lane(operation: Callable[..., Any], *operands: Any, gives: Any = None) -> tuple[Any, Any]:
    """The signature and code of `operation(builder, *vectors)` on each register of `Lanes` of one type."""

    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        parts = zip(*(cgutils.unpack_tuple(builder, lanes, _PARTS) for lanes in arguments), strict=True)
        return cgutils.pack_array(builder, [operation(builder, *part) for part in parts])

    return (_Lanes(gives) if gives else operands[0])(*[operands[0]] * len(operands)), generate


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
    """`Lanes` from `array.flat[start:]` of a C-ordered array, unchecked."""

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
    """A float32, float64 or int32 `number` in every lane."""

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
def any_less(typing: Any, a: Any, b: Any) -> Any:
    """Whether `a < b` in any lane."""

    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        parts = zip(*(cgutils.unpack_tuple(builder, lanes, _PARTS) for lanes in arguments), strict=True)
        found = reduce(builder.or_, [builder.fcmp_ordered("<", *part) for part in parts])
        bits = ir.IntType(found.type.count)
        return builder.icmp_unsigned("!=", builder.bitcast(found, bits), bits(0))

    return types.boolean(a, a), generate


@intrinsic
def lowest(typing: Any, a: Any) -> Any:
    """The lowest of all lanes, which must hold no NaN."""

    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        def lower(x: Any, y: Any) -> Any:
            return _select_less(builder, x, y, x, y)

        vector = reduce(lower, cgutils.unpack_tuple(builder, arguments[0], _PARTS))
        while (half := vector.type.count // 2) >= 1:
            places = (ir.VectorType(cgutils.int32_t, half)(list(range(first, first + half))) for first in (0, half))
            vector = lower(*(builder.shuffle_vector(vector, vector, chosen) for chosen in places))
        return builder.extract_element(vector, cgutils.int32_t(0))

    return a.dtype(a), generate


@intrinsic
def round_into_pairs(typing: Any, a: Any, b: Any) -> Any:
    """int32 `Lanes` whose halves are the nearest int16 to float32 `a` and `b`."""

    def operation(builder: Any, *vectors: Any) -> Any:
        # Added to 1.5 x 2^23, a small float32 is rounded, and its low bits are the integer.
        whole, shifter = _vector(types.int32), _vector(types.float32)([1.5 * 2**23] * _WIDTH)
        low, high = (builder.bitcast(builder.fadd(vector, shifter), whole) for vector in vectors)
        return builder.or_(builder.and_(low, whole([0xFFFF] * _WIDTH)), builder.shl(high, whole([16] * _WIDTH)))

    return _lane_by_lane(operation, a, b, gives=types.int32)


@intrinsic
def multiply_pairs_add(typing: Any, a: Any, b: Any, c: Any) -> Any:
    """`a0 * b0 + a1 * b1 + c`, where the int32 `Lanes` a and b each hold two int16."""

    def operation(builder: Any, a: Any, b: Any, c: Any) -> Any:
        halves = [builder.bitcast(vector, ir.VectorType(ir.IntType(16), 2 * _WIDTH)) for vector in (a, b)]
        if _PAIR_PRODUCT:
            function_type = ir.FunctionType(c.type, [half.type for half in halves])
            function = cgutils.get_or_insert_function(builder.module, function_type, _PAIR_PRODUCT)
            return builder.add(builder.call(function, halves), c)
        for first in (0, 1):
            places = c.type(list(range(first, 2 * _WIDTH, 2)))
            factors = [builder.sext(builder.shuffle_vector(half, half, places), c.type) for half in halves]
            c = builder.add(builder.mul(*factors), c)
        return c

    return _lane_by_lane(operation, a, b, c)


@intrinsic
def to_float(typing: Any, a: Any) -> Any:
    """int32 `Lanes` as float32."""
    return _lane_by_lane(lambda builder, a: builder.sitofp(a, _vector(types.float32)), a, gives=types.float32)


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
