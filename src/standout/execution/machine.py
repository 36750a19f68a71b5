"""Single machine instructions that numba does not offer. Only kernels can call these."""

from typing import TYPE_CHECKING, Any

import numpy as np
from llvmlite import ir
from numba import types
from numba.extending import intrinsic
from numpy.typing import NDArray

LANES = 16

if TYPE_CHECKING:

    def popcount(word: np.uint64) -> int: ...
    def lowest_bit(word: np.uint64) -> int: ...
    def peek(shared: NDArray[np.int64], index: int) -> int: ...
    def claim(shared: NDArray[np.int64], index: int) -> int: ...
    def add_pair(sums: NDArray[np.int64], index: Any, first: int, second: int) -> None: ...
    def prefetch(values: NDArray[Any], index: Any) -> None: ...
    def lanes_at_least(values: NDArray[np.uint32], index: Any, least: int) -> np.uint64: ...
    def copy_lanes(target: NDArray[np.uint32], at: Any, values: NDArray[np.uint32], index: Any) -> None: ...

else:

    def _address(context, builder, signature, arguments):
        array = context.make_array(signature.args[0])(context, builder, arguments[0])
        return builder.gep(array.data, [arguments[1]])

    @intrinsic
    def popcount(_, word):
        """The number of set bits."""
        return types.int64(types.uint64), lambda _, builder, __, arguments: builder.ctpop(arguments[0])

    @intrinsic
    def lowest_bit(_, word):
        """The position of the lowest set bit of a word that is not zero."""

        def emit(context, builder, signature, arguments):
            return builder.cttz(arguments[0], ir.IntType(1)(1))

        return types.int64(types.uint64), emit

    @intrinsic
    def peek(_, shared, index):
        """Read a number that another thread writes. A plain read would be hoisted out of its loop."""

        def emit(context, builder, signature, arguments):
            address = _address(context, builder, signature, arguments)
            return builder.load_atomic(address, "monotonic", 8)

        return types.int64(shared, types.int64), emit

    @intrinsic
    def claim(_, shared, index):
        """Add one to a counter that threads share, and return its old value."""

        def emit(context, builder, signature, arguments):
            address = _address(context, builder, signature, arguments)
            return builder.atomic_rmw("add", address, ir.IntType(64)(1), "monotonic")

        return types.int64(shared, types.int64), emit

    @intrinsic
    def add_pair(_, sums, index, first, second):
        """Add to sums[index] and sums[index + 1] with one load and one store."""

        def emit(context, builder, signature, arguments):
            pair = ir.VectorType(ir.IntType(64), 2)
            address = builder.bitcast(_address(context, builder, signature, arguments), pair.as_pointer())
            addend = ir.Constant(pair, None)
            for lane in range(2):
                addend = builder.insert_element(addend, arguments[2 + lane], ir.IntType(32)(lane))
            builder.store(builder.add(builder.load(address, align=8), addend), address, align=8)
            return context.get_dummy_value()

        return types.void(sums, types.int64, types.int64, types.int64), emit

    def _lanes(context, builder, array_type, array, index):
        start = builder.gep(context.make_array(array_type)(context, builder, array).data, [index])
        return builder.bitcast(start, ir.VectorType(ir.IntType(32), LANES).as_pointer())

    @intrinsic
    def lanes_at_least(_, values, index, least):
        """Bit i says whether values[index + i] >= least, for LANES values, all of which must exist."""

        def emit(context, builder, signature, arguments):
            lanes = builder.load(_lanes(context, builder, signature.args[0], *arguments[:2]), align=4)
            bound = ir.Constant(lanes.type, None)
            for lane in range(LANES):
                bound = builder.insert_element(bound, arguments[2], ir.IntType(32)(lane))
            bits = builder.bitcast(builder.icmp_unsigned(">=", lanes, bound), ir.IntType(LANES))
            return builder.zext(bits, ir.IntType(64))

        return types.uint64(values, types.int64, types.uint32), emit

    @intrinsic
    def copy_lanes(_, target, at, values, index):
        """target[at : at + LANES] = values[index : index + LANES], with one load and one store."""

        def emit(context, builder, signature, arguments):
            lanes = builder.load(_lanes(context, builder, signature.args[2], *arguments[2:]), align=4)
            builder.store(lanes, _lanes(context, builder, signature.args[0], *arguments[:2]), align=4)
            return context.get_dummy_value()

        return types.void(target, types.int64, values, types.int64), emit

    @intrinsic
    def prefetch(_, values, index):
        """Start to bring values[index] into the cache, without waiting for it."""

        def emit(context, builder, signature, arguments):
            byte, flag = ir.IntType(8).as_pointer(), ir.IntType(32)
            kind = ir.FunctionType(ir.VoidType(), [byte, flag, flag, flag])
            function = builder.module.declare_intrinsic("llvm.prefetch", [byte], kind)
            address = builder.bitcast(_address(context, builder, signature, arguments), byte)
            builder.call(function, [address, flag(0), flag(3), flag(1)])
            return context.get_dummy_value()

        return types.void(values, types.int64), emit
