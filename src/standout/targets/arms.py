"""Tell the treated arm of an experiment from the control, by their names."""

import re

from standout.table.column import Value

_CONTROLS = (
    "control controls ctrl ctl cont placebo plac pbo sham untreated unexposed baseline holdout obs "
    "observation waitlist waiting wait vehicle saline comparison comparator reference tau soc bau champion"
)
_NEGATIONS = "no not non none without false nothing"
_BEFORE = (
    "standard usual original old before pre pretest prior previous full regular list normal default existing "
    "current legacy conventional traditional routine classic"
)
_AFTER = (
    "treated treatment treat trt intervention active drug therapy test variant variation experiment "
    "experimental exposed challenger new after post posttest discount discounted sale promo promotion "
    "campaign offer coupon redesign enhanced intensive with yes true"
)


def likely_treated(first: Value, second: Value) -> Value:
    """Where the names do not tell, the second."""
    return min(second, first, key=_control_marks)


def _control_marks(arm: Value) -> tuple[bool, bool, int]:
    """How surely its name marks a control, as "Placebo arm", "no treatment" and "oldPage" do."""
    text = re.sub(r"(?<=[a-z])(?=[A-Z])", " ", str(arm)).casefold()
    words = set(re.findall(r"[^\W\d_]+", text))
    controls, negations, before, after = (
        len(words.intersection(each.split())) for each in (_CONTROLS, _NEGATIONS, _BEFORE, _AFTER)
    )
    is_none = bool(negations) or text.strip() in ("n", "off") or bool(re.fullmatch(r"0+ ?(mg|%)?", text))
    return bool(controls), is_none, before - after
