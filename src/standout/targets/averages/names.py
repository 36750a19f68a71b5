"""Find a quality by what the user called it."""

import inspect
from numbers import Real

from standout.errors import InputError, unknown
from standout.targets.averages.formulas import FORMULAS, from_function, generalisation_aware
from standout.targets.averages.qualities import QUALITIES, Quality

MAX_EXPONENT = 10

_ALL = [*QUALITIES, *FORMULAS]
_ALL += [generalisation_aware(each) for each in QUALITIES if each.name in ("z", "ps", "wracc", "bin", "gain")]
BY_NAME = {"auto": _ALL[0], **{each.name: each for each in _ALL}, "ares": _ALL[0]}


def find_quality(given: object) -> Quality:
    """The quality of a name, an exponent or a function. "auto" reports z."""
    if callable(given):
        try:
            inspect.signature(given).bind(1, 1, 1, 1)
        except ValueError:
            pass  # A compiled function may not say what it takes.
        except TypeError:
            raise InputError(
                "A quality function takes four numbers: the subgroup's size and positives (or sum), "
                "and the population's."
            ) from None
        return from_function(given)
    if isinstance(given, Real) and not isinstance(given, bool):
        if not abs(float(given)) <= MAX_EXPONENT:
            raise InputError(
                f"A quality's exponent must be from -{MAX_EXPONENT} to {MAX_EXPONENT}, not {given}."
            )
        return Quality(f"a={float(given):g}", float(given))
    name = str(given).casefold().replace("_", "-").replace(" ", "-")
    if name not in BY_NAME:
        raise unknown("quality", given, BY_NAME)
    return BY_NAME[name]
