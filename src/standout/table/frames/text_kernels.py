"""Number the distinct strings of an Arrow array, or objects of a NumPy one, reading memory in place."""

from typing import TYPE_CHECKING, Any

import numpy as np
from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.extending import intrinsic
from numpy.typing import NDArray

from standout.execution.kernel import kernel, lean_kernel, step
from standout.execution.machine import prefetch

# A string's key is its length and four of its words, which cover all of a string of up to 32 bytes.
KEY_BYTES = 32
# A level is its address, then its key.
LEVEL_FIELDS = 6
_SHORT_BYTES, SHORTCUTS = 16, 1024
_FEW_WORDS, _BLOCK_ROWS = 24, 64
_ROWS_AHEAD = 512  # A page, at whose end the processor would stop fetching on its own.
_MIXER = 0x2545F4914F6CDD1D

if TYPE_CHECKING:

    def _word_at(address: int) -> int: ...
    def _byte_at(address: int) -> int: ...
    def _match(
        words: NDArray[Any], start: int, known: NDArray[Any], count: int, codes: NDArray[Any]
    ) -> bool: ...

else:

    def _loader(bits):
        def emit(context, builder, signature, arguments):
            loaded = builder.load(builder.inttoptr(arguments[0], ir.IntType(bits).as_pointer()), align=1)
            return builder.zext(loaded, ir.IntType(64)) if bits < 64 else loaded

        return types.int64(types.int64), emit

    @intrinsic
    def _word_at(_, address):
        return _loader(64)

    @intrinsic
    def _byte_at(_, address):
        return _loader(8)

    @intrinsic
    def _match(_, words, start, known, count, codes):
        """Number a whole block of addresses by their places in known[1 : count + 1], if all have one.

        Twice as many lower halves as addresses fit in a register. So a lower half picks a known address's
        upper half and place, packed together, and the upper halves are compared once, at the end.
        """

        def emit(context, builder, signature, arguments):
            half, whole = ir.IntType(32), ir.IntType(64)
            halves, wholes = ir.VectorType(half, _BLOCK_ROWS), ir.VectorType(whole, _BLOCK_ROWS)

            def pointer(argument, index, kind):
                array = context.make_array(signature.args[argument])(context, builder, arguments[argument])
                return builder.bitcast(builder.gep(array.data, [index]), kind.as_pointer())

            def in_every_lane(word):
                first = builder.insert_element(halves(None), builder.trunc(word, half), half(0))
                return builder.shuffle_vector(first, first, halves(None))

            block = builder.load(pointer(0, arguments[1], wholes), align=1)
            lower, picked = builder.trunc(block, halves), cgutils.alloca_once_value(builder, halves(-1))
            with cgutils.for_range(builder, arguments[3]) as loop:
                word = builder.load(pointer(2, builder.add(loop.index, whole(1)), whole))
                packed = builder.or_(builder.shl(builder.lshr(word, whole(32)), whole(5)), loop.index)
                same = builder.icmp_signed("==", lower, in_every_lane(word))
                builder.store(builder.select(same, in_every_lane(packed), builder.load(picked)), picked)
            found, upper = builder.load(picked), builder.trunc(builder.lshr(block, wholes(32)), halves)
            builder.store(builder.and_(found, halves(31)), pointer(4, arguments[1], halves), align=1)
            unknown = builder.icmp_signed("!=", builder.lshr(found, halves(5)), upper)
            return builder.not_(
                cgutils.as_bool_bit(builder, builder.bitcast(unknown, ir.IntType(_BLOCK_ROWS)))
            )

        return types.boolean(words, types.int64, known, types.int64, codes), emit


@step
def _key(address: int, length: int, end: int) -> tuple[int, int, int, int]:
    """Words that overlap rather than branch on the length, which the processor could not predict."""
    if address + 8 > end:
        word = 0
        while length:
            length -= 1
            word = word << 8 | _byte_at(address + length)
        return word, word, word, word
    half_shift = 4 * min(length, 8)
    mask = ~(-1 << half_shift << half_shift)
    last = max(length - 8, 0)
    return (
        _word_at(address) & mask,
        _word_at(address + min(8, last)) & mask,
        _word_at(address + min(16, last)) & mask,
        _word_at(address + last) & mask,
    )


@step
def _shortcut(first: int, last: int) -> np.uint64:
    return np.uint64((first + 2 * last) * _MIXER >> 54 & SHORTCUTS - 1)


@lean_kernel
def number_strings(
    buffers: int,
    views: bool,
    offset: int,
    codes: NDArray[np.int32],
    slots: NDArray[np.int16],
    shortcuts: NDArray[np.int16],
    levels: NDArray[Any],
    n_levels: int,
) -> int:
    """Fill `codes` for one chunk, adding to `levels`. Return their new number, or -1 if too many or too long.

    `buffers` is the address of the chunk's buffer addresses, in Arrow's layout for string views or for
    large strings. `slots` is a hash table of level numbers plus one, and `shortcuts` one of guesses.
    """
    validity, cells, data = _word_at(buffers), _word_at(buffers + 8), _word_at(buffers + 16)
    end = 0 if views else data + _word_at(cells + 8 * (offset + len(codes)))
    last_slot, longest, is_simple = len(slots) - 1, 0, False
    for row in range(np.uint64(len(codes))):
        cell = offset + int(np.int64(row))
        if validity and not _byte_at(validity + (cell >> 3)) >> (cell & 7) & 1:
            codes[row] = -1
            continue
        if views:
            # A view holds up to 12 bytes itself, and otherwise a buffer number and a place in it.
            view = cells + 16 * cell
            length, place = _word_at(view) & 0xFFFFFFFF, _word_at(view + 8)
            far = (12 - length) >> 63
            outside = _word_at(buffers + 16 + 8 * (place & 0xFFFFFFFF & far)) + (place >> 32)
            address = (outside & far) | ((view + 4) & ~far)
            end = address + 8
        else:
            address = data + _word_at(cells + 8 * cell)
            length = data + _word_at(cells + 8 * cell + 8) - address
        if length > KEY_BYTES:
            return -1
        # While the levels are few and short, which keeps this branch predictable, two words tell them apart.
        if is_simple and length <= _SHORT_BYTES:
            a, _, _, d = _key(address, length, end)
            guess = np.uint16(shortcuts[_shortcut(a, d)])
            if not (levels[guess, 2] ^ a) | (levels[guess, 5] ^ d) | (levels[guess, 1] ^ length):
                codes[row] = guess
                continue
        a, b, c, d = _key(address, length, end)
        mixed = (a + 3 * b + 5 * c + length) * _MIXER + d
        slot = np.uint64((mixed ^ mixed >> 32) * _MIXER >> 48 & last_slot)
        while slots[slot]:
            at = np.uint64(slots[slot] - 1)
            differing = (levels[at, 2] ^ a) | (levels[at, 3] ^ b) | (levels[at, 4] ^ c) | (levels[at, 5] ^ d)
            if not differing and levels[at, 1] == length:
                break
            slot = np.uint64(np.int64(slot) + 1 & last_slot)
        else:
            if n_levels == len(levels):
                return -1
            for field, word in enumerate((address, length, a, b, c, d)):
                levels[n_levels, field] = word
            n_levels += 1
            slots[slot] = n_levels
        codes[row] = shortcuts[_shortcut(a, d)] = slots[slot] - 1
        longest = max(longest, length)
        is_simple = longest <= _SHORT_BYTES and n_levels <= SHORTCUTS // 16
    return n_levels


@kernel
def number_words(words: NDArray[np.int64], codes: NDArray[np.int32], firsts: NDArray[np.int64]) -> int:
    """Number distinct addresses, none of them 0, and note each one's first row. Return -1 if too many.

    A slot of the hash table holds a code plus one. While they are few, comparing with all is quicker.
    """
    count, last_slot = 0, 1
    while last_slot < 8 * len(firsts):
        last_slot = 2 * last_slot + 1
    slots, known = np.zeros(last_slot + 1, np.int16), np.empty(len(firsts) + 1, np.int64)
    known[0] = 0
    for start in range(0, len(words), _BLOCK_ROWS):
        end = min(start + _BLOCK_ROWS, len(words))
        for line in range(0, _BLOCK_ROWS, 8):
            prefetch(words, start + _ROWS_AHEAD + line)
        if count <= _FEW_WORDS and end - start == _BLOCK_ROWS and _match(words, start, known, count, codes):
            continue
        for row in range(np.uint64(start), np.uint64(end)):
            word = words[row]
            slot = np.uint64(word * _MIXER >> 40 & last_slot)
            while known[np.uint16(slots[slot])] != word:
                if slots[slot]:
                    slot = np.uint64(np.int64(slot) + 1 & last_slot)
                    continue
                if count == len(firsts):
                    return -1
                firsts[count] = row
                count += 1
                slots[slot], known[count] = count, word
            codes[row] = slots[slot] - 1
    return count


@lean_kernel
def renumber(codes: NDArray[np.int32], numbers: NDArray[np.int32]) -> None:
    """Replace each code by its number. A missing cell stays -1."""
    if len(numbers) > 16:
        for row in range(len(codes)):
            codes[row] = numbers[np.uint32(codes[row])] if codes[row] >= 0 else -1
        return
    # A few numbers fit in one word, four bits each, and shifts are compiled to vector instructions.
    packed = 0
    for place in range(len(numbers)):
        packed |= int(numbers[place]) << 4 * place
    for row in range(len(codes)):
        codes[row] = packed >> (4 * codes[row] & 63) & 15 if codes[row] >= 0 else -1
