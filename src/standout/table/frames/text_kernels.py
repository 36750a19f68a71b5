"""Number the distinct strings of an Arrow array, or objects of a NumPy one, reading memory in place."""

from typing import TYPE_CHECKING, Any

import numpy as np
from llvmlite import ir
from numba import types
from numba.extending import intrinsic
from numpy.typing import NDArray

from standout.execution.kernel import kernel, lean_kernel, step

# A string's key is its length and four of its words, which cover all of a string of up to 32 bytes.
KEY_BYTES = 32
# A level is its address, then its key.
LEVEL_FIELDS = 6
_FEW_WORDS, _BLOCK_ROWS = 24, 256
_SHORT_BYTES, SHORTCUTS = 16, 1024
_MIXER = 0x2545F4914F6CDD1D

if TYPE_CHECKING:

    def _word_at(address: int) -> int: ...
    def _byte_at(address: int) -> int: ...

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


@step
def _shorten(words: NDArray[np.int64], origin: int, shorts: NDArray[np.int32]) -> bool:
    """Write addresses in 32 bits, as steps of 8 bytes from `origin`. Return whether that lost nothing."""
    lost = 0
    for row in range(len(words)):
        short = np.int32(words[row] - origin >> 3)
        shorts[row], lost = short, lost | int(short) << 3 ^ words[row] - origin
    return lost == 0


@step
def _match(shorts: NDArray[np.int32], known: NDArray[np.int32], codes: NDArray[np.int32]) -> bool:
    """Number the rows if all are `known`. These loops are compiled to vector instructions."""
    last, least = len(known) - 1, np.int32(0)
    for first in range(0, len(known), 4):
        places = (first, min(first + 1, last), min(first + 2, last), min(first + 3, last))
        four = (known[places[0]], known[places[1]], known[places[2]], known[places[3]])
        least = np.int32(0)
        for row in range(len(codes)):
            code = codes[row] if first else np.int32(-1)
            for i in range(4):
                code = np.int32(places[i]) if shorts[row] == four[i] else code
            codes[row], least = code, min(least, code)
    return bool(least == 0)


@kernel
def number_words(words: NDArray[np.int64], codes: NDArray[np.int32], firsts: NDArray[np.int64]) -> int:
    """Number distinct words, none of them 0, and note each one's first row. Return -1 if too many.

    A slot of the hash table holds a code plus one. While the words are few, comparing with all is quicker.
    """
    count, last_slot = 0, 1
    while last_slot < 8 * len(firsts):
        last_slot = 2 * last_slot + 1
    slots, known = np.zeros(last_slot + 1, np.int16), np.zeros(len(firsts) + 1, np.int64)
    shorts, few, is_few = np.empty(_BLOCK_ROWS, np.int32), np.empty(_FEW_WORDS, np.int32), False
    for start in range(0, len(words), _BLOCK_ROWS):
        block, own = words[start : start + _BLOCK_ROWS], codes[start : start + _BLOCK_ROWS]
        if is_few and _shorten(block, known[1], shorts) and _match(shorts, few[:count], own):
            continue
        for row in range(len(block)):
            slot = np.uint64(block[row] * _MIXER >> 40 & last_slot)
            while known[np.uint16(slots[slot])] != block[row]:
                if slots[slot]:
                    slot = np.uint64(np.int64(slot) + 1 & last_slot)
                    continue
                if count == len(firsts):
                    return -1
                firsts[count] = start + row
                count += 1
                slots[slot], known[count] = count, block[row]
            own[row] = slots[slot] - 1
        is_few = count <= _FEW_WORDS and _shorten(known[1 : count + 1], known[1], few)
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
