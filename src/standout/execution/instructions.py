"""`min`, `max` and `int` as single instructions. numba compiles a function for each mix of their types."""

import operator
from typing import Any

from numba import types
from numba.core import compiler_machinery, ir, ir_utils
from numba.extending import intrinsic


def _extreme(beats: Any) -> Any:
    def pick(typing: Any, one: Any, other: Any) -> Any:
        both = types.unliteral(typing.unify_types(one, other))

        def emit(context: Any, builder: Any, _: Any, pair: Any) -> Any:
            # As in Python, the first wins a tie, and where either is NaN.
            is_beaten = context.get_function(beats, types.boolean(both, both))(builder, pair[::-1])
            return builder.select(is_beaten, pair[1], pair[0])

        return both(both, both), emit

    return intrinsic(pick)


def _whole(_: Any, number: Any) -> Any:
    given = types.unliteral(number)
    whole = given if isinstance(given, types.Integer) else types.intp
    return whole(given), lambda context, builder, _, values: context.cast(builder, values[0], given, whole)


# By name and number of arguments.
_INSTRUCTIONS = {
    ("min", 2): _extreme(operator.lt),
    ("max", 2): _extreme(operator.gt),
    ("int", 1): intrinsic(_whole),
}


@compiler_machinery.register_pass(mutates_CFG=False, analysis_only=False)
class UseInstructions(compiler_machinery.FunctionPass):  # type: ignore[misc]
    _name = "standout_use_instructions"

    def __init__(self) -> None:
        super().__init__()

    def run_pass(self, state: Any) -> bool:
        for block in state.func_ir.blocks.values():
            for call in block.find_exprs("call"):
                callee = ir_utils.guard(state.func_ir.get_definition, call.func)
                is_builtin = (
                    isinstance(callee, ir.Global) and getattr(callee.value, "__module__", "") == "builtins"
                )
                if is_builtin and not (call.kws or call.vararg):
                    callee.value = _INSTRUCTIONS.get((callee.name, len(call.args)), callee.value)
        return True
