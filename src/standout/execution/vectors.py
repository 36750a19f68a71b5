"""Loops over whole vector registers, for kernels.

numba vectorises only long loops, and finishes each a word at a time. The loops of a search over bitsets are
short. On a processor with narrower registers, LLVM splits these into several.
"""

import ctypes
from typing import TYPE_CHECKING, Any

import numpy as np
from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.extending import intrinsic
from numpy.typing import NDArray

from standout.execution.arrays import Ints, Words

BLOCK_WORDS = 8


def aligned_words(*shape: int) -> Words:
    """An empty array that starts on a cache line, so that no block is read from two."""
    spare = np.empty(shape[0] * shape[1] + BLOCK_WORDS, np.uint64)
    address = ctypes.addressof(ctypes.c_char.from_buffer(spare.data))  # NumPy's own `ctypes` is slow.
    return np.ndarray(shape, np.uint64, spare, -address % (8 * BLOCK_WORDS))


if TYPE_CHECKING:

    def common_bits(one: Words, other: Words, first: int, last: int) -> int: ...
    def weighted_bits(one: Words, other: Words, first: int, last: int, numbers: Ints) -> int: ...
    def mask_below(codes: NDArray[Any], first: int, limit: int) -> np.uint64: ...

else:

    def _load(context, builder, array_type, array, index, lanes):
        address = builder.gep(context.make_array(array_type)(context, builder, array).data, [index])
        vector = ir.VectorType(ir.IntType(array_type.dtype.bitwidth), lanes)
        return builder.load(builder.bitcast(address, vector.as_pointer()), align=1)

    def _call(builder, name, result, argument):
        kind = ir.FunctionType(result, [argument.type])
        return builder.call(cgutils.get_or_insert_function(builder.module, kind, name), [argument])

    def _count_blocks(context, builder, signature, arguments):
        word = ir.IntType(64)
        block = ir.VectorType(word, BLOCK_WORDS)
        counts = cgutils.alloca_once_value(builder, ir.Constant(block, None))
        with cgutils.for_range_slice(builder, *arguments[2:4], word(BLOCK_WORDS)) as (index, _):
            one, other, *numbers = (
                _load(context, builder, kind, argument, index, BLOCK_WORDS)
                for kind, argument in zip(signature.args, arguments, strict=True)
                if isinstance(kind, types.Array)
            )
            more = _call(builder, f"llvm.ctpop.v{BLOCK_WORDS}i64", block, builder.and_(one, other))
            more = builder.mul(more, *numbers) if numbers else more
            builder.store(builder.add(builder.load(counts), more), counts)
        return _call(builder, f"llvm.vector.reduce.add.v{BLOCK_WORDS}i64", word, builder.load(counts))

    @intrinsic
    def common_bits(_, one, other, first, last):
        """The bits that are set in both arrays' words from `first` up to `last`, which are whole blocks."""
        return types.int64(one, other, types.int64, types.int64), _count_blocks

    @intrinsic
    def weighted_bits(_, one, other, first, last, numbers):
        """As `common_bits`, but each bit counts as its word's number."""
        return types.int64(one, other, types.int64, types.int64, numbers), _count_blocks

    @intrinsic
    def mask_below(_, codes, first, limit):
        """Bit i says whether codes[first + i] < limit, for 64 unsigned codes, all of which must exist."""

        def emit(context, builder, signature, arguments):
            lanes = _load(context, builder, signature.args[0], *arguments[:2], 64)
            limits = builder.insert_element(ir.Constant(lanes.type, None), arguments[2], ir.IntType(32)(0))
            limits = builder.shuffle_vector(
                limits, limits, ir.Constant(ir.VectorType(ir.IntType(32), 64), None)
            )
            return builder.bitcast(builder.icmp_unsigned("<", lanes, limits), ir.IntType(64))

        return types.uint64(codes, types.int64, codes.dtype), emit
