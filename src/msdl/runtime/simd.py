"""Short float32 vectors for Numba kernels.

Numba vectorises long loops well, but ours are 8 to 64 long and keep running sums in registers.
A `Vector` is an LLVM vector, which LLVM maps onto whatever registers the CPU has. It supports
arithmetic and comparisons with vectors and scalars. Widths are constant powers of two.

Indices are not checked: a full load or store must lie inside the array.
"""

import operator
from collections.abc import Callable
from functools import partial
from itertools import product
from typing import Any

from llvmlite import ir
from numba import extending
from numba.core import cgutils, config, types
from numba.core.codegen import get_host_cpu_features
from numba.core.datamodel import models

Vector = Any
# Of the CPU that Numba compiles for, which NUMBA_CPU_NAME or NUMBA_CPU_FEATURES may choose.
_FEATURES = vars(config)["CPU_FEATURES"]
_AVX512 = "+avx512f" in (get_host_cpu_features() if _FEATURES is None else _FEATURES)
LANES = 16 if _AVX512 else 8  # one register
WIDE = 4 * LANES  # enough running sums to hide an addition's latency

_numba: Any = extending
_llvm: Any = cgutils
_FLOAT, _INT, _SHORT, _BIT = ir.FloatType(), ir.IntType(32), ir.IntType(16), ir.IntType(1)
_FUSED = ("contract", "nsz")


class _Lanes(types.Type):
    def __init__(self, width: int, element: Any = _FLOAT) -> None:
        self.width = width
        self.llvm = ir.VectorType(element, width)
        super().__init__(name=f"Lanes({width} x {element})")


_numba.register_model(_Lanes)(lambda manager, kind: models.PrimitiveModel(manager, kind, kind.llvm))


def _intrinsic(typer: Callable[..., Any]) -> Callable[..., Any]:
    defined: Callable[..., Any] = _numba.intrinsic(prefer_literal=True)(typer)
    return defined


def _call(builder: Any, name: str, result: Any, args: list[Any], flags: Any = ()) -> Any:
    signature = ir.FunctionType(result, [arg.type for arg in args])
    function = _llvm.get_or_insert_function(builder.module, signature, f"llvm.{name}")
    return builder.call(function, args, fastmath=flags)


def _spread(builder: Any, scalar: Any, width: int) -> Any:
    empty = ir.Constant(ir.VectorType(scalar.type, width), ir.Undefined)
    first = builder.insert_element(empty, scalar, _INT(0))
    return builder.shuffle_vector(first, empty, ir.Constant(ir.VectorType(_INT, width), None))


def _operands(context: Any, builder: Any, kinds: Any, values: Any, width: int) -> list[Any]:
    return [
        value
        if isinstance(kind, _Lanes)
        else _spread(builder, context.cast(builder, value, kind, types.float32), width)
        for kind, value in zip(kinds, values, strict=True)
    ]


def _address(context: Any, builder: Any, signature: Any, args: Any, lanes: _Lanes) -> Any:
    array_kind, index_kind = signature.args[:2]
    if isinstance(index_kind, types.BaseTuple):
        pairs = list(zip(_llvm.unpack_tuple(builder, args[1]), signature.args[1], strict=True))
    else:
        pairs = [(args[1], index_kind)]
    index = [context.cast(builder, value, kind, types.intp) for value, kind in pairs]
    array = context.make_array(array_kind)(context, builder, args[0])
    pointer = _llvm.get_item_pointer(context, builder, array_kind, array, index)
    return builder.bitcast(pointer, lanes.llvm.as_pointer())


def _first_lanes(context: Any, builder: Any, signature: Any, args: Any, width: int) -> Any:
    limit = context.cast(builder, args[-1], signature.args[-1], types.int32)
    numbers = ir.Constant(ir.VectorType(_INT, width), list(range(width)))
    return builder.icmp_signed("<", numbers, _spread(builder, limit, width))


def _lanes_in(array: Any, width: Any) -> _Lanes | None:
    element = {types.float32: _FLOAT, types.int32: _INT}.get(array.dtype)
    if element and array.layout == "C" and isinstance(width, types.IntegerLiteral):
        return _Lanes(width.literal_value, element)
    return None


@_intrinsic
def load(_: Any, array: Any, index: Any, width: Any) -> Any:
    """Read `width` values, starting at `array[index]`."""
    lanes: Any = _lanes_in(array, width)

    def build(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        address = _address(context, builder, signature, args, lanes)
        return builder.load(address, align=4, typ=lanes.llvm)

    return lanes and (lanes(array, index, width), build)


@_intrinsic
def load_part(_: Any, array: Any, index: Any, width: Any, count: Any) -> Any:
    """Read at most `count` values; the other lanes are zero, and their memory is not touched."""
    lanes: Any = _lanes_in(array, width)

    def build(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        address = _address(context, builder, signature, args, lanes)
        mask = _first_lanes(context, builder, signature, args, lanes.width)
        operands = [address, _INT(4), mask, ir.Constant(lanes.llvm, None)]
        return _call(builder, f"masked.load.v{lanes.width}f32.p0", lanes.llvm, operands)

    return lanes and (lanes(array, index, width, count), build)


@_intrinsic
def store(_: Any, array: Any, index: Any, vector: Any) -> Any:
    def build(context: Any, builder: Any, signature: Any, args: Any) -> None:
        builder.store(args[2], _address(context, builder, signature, args, vector), align=4)

    return (array.dtype == types.float32 and (types.void(array, index, vector), build)) or None


@_intrinsic
def prefetch(_: Any, array: Any, index: Any) -> Any:
    """Start fetching `array[index]` into the cache. It may lie outside the array."""

    def build(context: Any, builder: Any, signature: Any, args: Any) -> None:
        address = _address(context, builder, signature, args, _Lanes(1))
        _call(builder, "prefetch.p0", ir.VoidType(), [address, _INT(0), _INT(2), _INT(1)])

    return types.void(array, index), build


def _store_in_halves(builder: Any, vector: Any, address: Any, count: Any) -> None:
    """One plain store for each set bit of `count`, which is below the width."""
    half = vector.type.count // 2
    if not half:
        return
    low, high = (_shuffle(builder, vector, vector, list(range(i, i + half))) for i in (0, half))
    step = builder.and_(count, _INT(half))
    taken = builder.icmp_signed("!=", step, _INT(0))
    with builder.if_then(taken):
        builder.store(low, builder.bitcast(address, low.type.as_pointer()), align=4)
    rest = builder.sub(count, step)
    with builder.if_then(builder.icmp_signed("!=", rest, _INT(0))):
        after = builder.gep(builder.bitcast(address, _FLOAT.as_pointer()), [step])
        _store_in_halves(builder, builder.select(taken, high, low), after, rest)


@_intrinsic
def store_part(_: Any, array: Any, index: Any, vector: Any, count: Any) -> Any:
    """Write the first `count` lanes; `count` is positive."""

    def build(context: Any, builder: Any, signature: Any, args: Any) -> None:
        address = _address(context, builder, signature, args, vector)
        if _AVX512:
            mask = _first_lanes(context, builder, signature, args, vector.width)
            name = f"masked.store.v{vector.width}f32.p0"
            _call(builder, name, ir.VoidType(), [args[2], address, _INT(4), mask])
            return
        # Elsewhere a masked store can cost many plain ones.
        lanes = context.cast(builder, args[-1], count, types.int32)
        with builder.if_else(builder.icmp_signed(">=", lanes, _INT(vector.width))) as (whole, part):
            with whole:
                builder.store(args[2], address, align=4)
            with part:
                _store_in_halves(builder, args[2], address, lanes)

    return (
        array.dtype == types.float32 and (types.void(array, index, vector, count), build)
    ) or None


@_intrinsic
def splat(_: Any, value: Any, width: Any) -> Any:
    """Repeat a scalar in every lane."""
    if not isinstance(width, types.IntegerLiteral):
        return None

    def build(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        return _operands(context, builder, [value], args[:1], width.literal_value)[0]

    return _Lanes(width.literal_value)(value, width), build


@_intrinsic
def lane_numbers(_: Any, width: Any) -> Any:
    """Return 0, 1, 2 and so on."""
    if not isinstance(width, types.IntegerLiteral):
        return None
    lanes = _Lanes(width.literal_value)
    return lanes(width), lambda *_: ir.Constant(lanes.llvm, [float(i) for i in range(lanes.width)])


@_intrinsic
def where(_: Any, mask: Any, chosen: Any, otherwise: Any) -> Any:
    def build(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        options = _operands(context, builder, signature.args[1:], args[1:], mask.width)
        return builder.select(args[0], *options)

    return _Lanes(mask.width)(mask, chosen, otherwise), build


def _shuffle(builder: Any, first: Any, second: Any, lanes: list[int]) -> Any:
    return builder.shuffle_vector(
        first, second, ir.Constant(ir.VectorType(_INT, len(lanes)), lanes)
    )


@_intrinsic
def outer(_: Any, left: Any, right: Any) -> Any:
    """Return every product of a lane of `left` with a lane of `right`, row by row."""
    rows, columns = zip(*product(range(left.width), range(right.width)), strict=True)

    def build(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        down = _shuffle(builder, args[0], args[0], list(rows))
        return builder.fmul(down, _shuffle(builder, args[1], args[1], list(columns)), flags=_FUSED)

    return _Lanes(len(rows))(left, right), build


@_intrinsic
def slid(_: Any, window: Any, entering: Any) -> Any:
    """Drop the first lanes of `window`, and append `entering`. Whole registers move for free."""

    def build(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        repeated = list(range(entering.width)) * (window.width // entering.width)
        kept = list(range(entering.width, entering.width + window.width))
        return _shuffle(builder, args[0], _shuffle(builder, args[1], args[1], repeated), kept)

    return window(window, entering), build


@_intrinsic
def multiply_add(_: Any, sums: Any, line: Any, factor: Any) -> Any:
    """Return `sums + line * factor`.

    An int32 factor, or lane of one, is a pair of int16, as is each lane of `line`. Both products
    then go into a lane of `sums`, an int32 until `as_floats`. x86 does that at twice the rate.
    """
    width, lanes = sums.width, _Lanes(sums.width, _INT)

    def in_floats(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        spread = _spread(builder, args[2], width)
        return builder.fadd(args[0], builder.fmul(args[1], spread, flags=_FUSED), flags=_FUSED)

    def in_pairs(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        shorts, words = ir.VectorType(_SHORT, 2 * width), ir.VectorType(_INT, 2 * width)
        operands = args[1], args[2] if factor == lanes else _spread(builder, args[2], width)
        both = builder.mul(*(builder.sext(builder.bitcast(v, shorts), words) for v in operands))
        halves = (_shuffle(builder, both, both, [*range(i, 2 * width, 2)]) for i in (0, 1))
        added = builder.add(*halves)
        return builder.bitcast(builder.add(builder.bitcast(args[0], added.type), added), sums.llvm)

    builders = {types.float32: in_floats, types.int32: in_pairs, lanes: in_pairs}
    return sums(sums, line, factor), builders[factor]


@_intrinsic
def four_totals(_: Any, a: Any, b: Any, c: Any, d: Any) -> Any:
    """The totals of four results of `multiply_add`, as four lanes of int32."""

    def build(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        def fold(left: Any, right: Any, low: list[int], gap: int) -> Any:
            halves = (_shuffle(builder, left, right, [i + k for i in low]) for k in (0, gap))
            return builder.add(*halves)

        width = a.width
        whole = [builder.bitcast(vector, ir.VectorType(_INT, width)) for vector in args]
        lower = [i + j for i in range(0, width, 4) for j in (0, width, 1, width + 1)]
        both = [fold(whole[i], whole[i + 1], lower, 2) for i in (0, 2)]
        lower = [i + j for i in range(0, width, 4) for j in (0, 1, width, width + 1)]
        sums = fold(both[0], both[1], lower, 2)
        while (width := width // 2) >= 4:
            sums = fold(sums, sums, list(range(width)), width)
        return builder.bitcast(sums, _Lanes(4).llvm)

    return _Lanes(4)(a, b, c, d), build


@_intrinsic
def lane(_: Any, vector: Any, index: Any) -> Any:
    signature = types.float32(vector, types.int64)
    return signature, lambda c, builder, s, args: builder.extract_element(*args)


@_intrinsic
def zipped(_: Any, first: Any, second: Any) -> Any:
    """Pair off two vectors' int16: of every eight, four into one result and four into the other."""
    count, both = 2 * first.width, types.UniTuple(first, 2)

    def build(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        left, right = (builder.bitcast(vector, ir.VectorType(_SHORT, count)) for vector in args)
        orders = ([i + j for i in range(count) if i & 4 == k for j in (0, count)] for k in (0, 4))
        results = [builder.bitcast(_shuffle(builder, left, right, o), first.llvm) for o in orders]
        return context.make_tuple(builder, both, results)

    return both(first, second), build


@_intrinsic
def store_whole(_: Any, array: Any, index: Any, vector: Any) -> Any:
    """Round to the nearest integers, and write them into an int16 array."""
    short = _Lanes(vector.width, _SHORT)

    def build(context: Any, builder: Any, signature: Any, args: Any) -> None:
        rounded = _call(builder, f"rint.v{short.width}f32", vector.llvm, [args[2]])
        address = _address(context, builder, signature, args, short)
        builder.store(builder.fptosi(rounded, short.llvm), address, align=2)

    return types.void(array, index, vector), build


def _binary_result(left: Any, right: Any, element: Any = _FLOAT) -> _Lanes | None:
    widths = [kind.width for kind in (left, right) if isinstance(kind, _Lanes)]
    return _Lanes(widths[0], element) if widths else None


def _build_binary(
    emit: Callable[..., Any], context: Any, builder: Any, signature: Any, args: Any
) -> Any:
    width = signature.return_type.width
    return emit(builder, *_operands(context, builder, signature.args, args, width))


def _binary(emit: Callable[..., Any]) -> Callable[..., Any]:
    def typer(_: Any, left: Any, right: Any) -> Any:
        result: Any = _binary_result(left, right)
        return result and (result(left, right), partial(_build_binary, emit))

    return _intrinsic(typer)


def _unary(emit: Callable[..., Any], result: Any = None) -> Callable[..., Any]:
    def typer(_: Any, vector: Any) -> Any:
        def build(context: Any, builder: Any, signature: Any, args: Any) -> Any:
            return emit(builder, args[0], vector.width)

        return (result or vector)(vector), build

    return _intrinsic(typer)


def _define_operator(name: str, emit: Callable[..., Any], element: Any = _FLOAT) -> None:
    """Numba's `overload` would compile a function for each operator and pair of types."""
    operation = getattr(operator, name)
    _numba.type_callable(operation)(lambda _: lambda x, y: _binary_result(x, y, element))
    for kinds in ((_Lanes, _Lanes), (_Lanes, types.Any), (types.Any, _Lanes)):
        _numba.lower_builtin(operation, *kinds)(partial(_build_binary, emit))


def _define_operators() -> None:
    for name, code in {"add": "fadd", "sub": "fsub", "mul": "fmul", "truediv": "fdiv"}.items():
        for form in (name, f"i{name}"):
            _define_operator(form, lambda b, x, y, code=code: getattr(b, code)(x, y, flags=_FUSED))
    for name, sign in {"lt": "<", "le": "<=", "gt": ">", "ge": ">=", "ne": "!="}.items():
        _define_operator(name, lambda b, x, y, sign=sign: b.fcmp_ordered(sign, x, y), _BIT)


_define_operators()


def _mask_bits(builder: Any, mask: Any, width: int) -> Any:
    packed = builder.bitcast(mask, ir.IntType(width))
    return packed if width == 64 else builder.zext(packed, ir.IntType(64))


def _on_bits(builder: Any, name: str, vector: Any, operand: int) -> Any:
    whole = ir.VectorType(_INT, vector.type.count)
    operands = builder.bitcast(vector, whole), ir.Constant(whole, [operand] * whole.count)
    return builder.bitcast(getattr(builder, name)(*operands), vector.type)


def _packed(builder: Any, first: Any, second: Any) -> Any:
    high, low = (_on_bits(builder, "add", vector, 0x8000) for vector in (first, second))
    halves = _on_bits(builder, "and_", high, -0x10000), _on_bits(builder, "lshr", low, 16)
    whole = ir.VectorType(_INT, first.type.count)
    return builder.bitcast(builder.or_(*(builder.bitcast(h, whole) for h in halves)), first.type)


def _exponential(builder: Any, x: Any, width: int) -> Any:
    """Split off a power of two, and use a Taylor series of degree 6 for the rest."""

    def constant(value: float, element: Any = _FLOAT) -> Any:
        return ir.Constant(ir.VectorType(element, width), [value] * width)

    x = builder.select(builder.fcmp_ordered(">", x, constant(-80.0)), x, constant(-80.0))
    power = _call(builder, f"rint.v{width}f32", x.type, [builder.fmul(x, constant(1.442695041))])
    rest = builder.fsub(x, builder.fmul(power, constant(0.693147181), flags=_FUSED), flags=_FUSED)
    series = constant(1 / 720)
    for coefficient in (1 / 120, 1 / 24, 1 / 6, 1 / 2, 1.0, 1.0):
        raised = builder.fmul(series, rest, flags=_FUSED)
        series = builder.fadd(raised, constant(coefficient), flags=_FUSED)
    exponent = builder.add(builder.fptosi(power, ir.VectorType(_INT, width)), constant(127, _INT))
    return builder.fmul(series, builder.bitcast(builder.shl(exponent, constant(23, _INT)), x.type))


maximum = _binary(lambda b, x, y: b.select(b.fcmp_ordered(">", x, y), x, y))
minimum = _binary(lambda b, x, y: b.select(b.fcmp_ordered("<", x, y), x, y))
absolute = _unary(lambda b, x, width: _call(b, f"fabs.v{width}f32", x.type, [x]))
root = _unary(lambda b, x, width: _call(b, f"sqrt.v{width}f32", x.type, [x]))
exponential = _unary(_exponential)
# Two vectors in one, each rounded to bfloat16, which is the upper half of a float32.
packed = _binary(_packed)
first_packed = _unary(lambda b, x, width: _on_bits(b, "and_", x, -0x10000))
second_packed = _unary(lambda b, x, width: _on_bits(b, "shl", x, 16))
as_floats = _unary(lambda b, x, width: b.sitofp(b.bitcast(x, ir.VectorType(_INT, width)), x.type))
total = _unary(
    lambda b, x, width: _call(
        b, f"vector.reduce.fadd.v{width}f32", _FLOAT, [_FLOAT(-0.0), x], ("reassoc", "nsz")
    ),
    types.float32,
)
largest = _unary(
    lambda b, x, width: _call(b, f"vector.reduce.fmax.v{width}f32", _FLOAT, [x], ("nnan", "nsz")),
    types.float32,
)
# One bit a lane of a comparison's result, and how many of them are set.
bits = _unary(_mask_bits, types.int64)
count = _unary(lambda b, mask, width: b.ctpop(_mask_bits(b, mask, width)), types.int64)


@_intrinsic
def lowest_bit(_: Any, value: Any) -> Any:
    """Return the position of the lowest set bit; `value &= value - 1` then clears it."""
    return types.int64(types.int64), lambda c, builder, s, args: builder.cttz(args[0], _BIT(0))
