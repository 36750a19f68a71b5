import inspect
import pickle
import subprocess
import sys

import pytest

import standout
from standout.cli import COMMANDS
from standout.cli.arguments import as_flag
from standout.errors import InputError, Message, Setting, worded
from standout.option_table import OptionTable


def tables():
    for name in standout.__all__:
        getattr(standout, name)
    found, waiting = [], [OptionTable]
    while waiting:
        found += (subclasses := waiting.pop().__subclasses__())
        waiting += subclasses
    return [table for table in found if "function" in vars(table)]


@pytest.mark.parametrize("table", tables(), ids=lambda table: table.function)
def test_a_table_has_the_options_and_defaults_of_its_function(table):
    parameters = inspect.signature(getattr(standout, table.function)).parameters.values()
    explicit = {each.name: each.default for each in parameters if each.kind is each.KEYWORD_ONLY}
    explicit.pop("client", None)
    if "transaction" in explicit:  # These are handed on to read_baskets.
        for name in ("transaction", "item", "quantity", "ignore"):
            del explicit[name]
    assert {name: repr(each.default) for name, each in table.declared().items()} == {
        name: repr(default) for name, default in explicit.items()
    }


def test_each_surface_words_a_setting_for_itself():
    inner = InputError(
        "Use ", Setting("diverse", False), ", ", Setting("min_size", 5), " or ", Setting("within", ...)
    )
    error = pickle.loads(pickle.dumps(InputError("In 'diverse=False': ", inner)))
    assert str(error) == "In 'diverse=False': Use diverse=False, min_size=5 or within="
    assert worded(error, as_flag) == "In 'diverse=False': Use --no-diverse, --min-size 5 or --within"
    assert worded(Message("Lower ", Setting("k"), "."), as_flag) == "Lower --k."


def test_help_imports_no_compiler():
    code = (
        "import sys, standout.cli as cli\n"
        f"for name in {list(COMMANDS)}: cli.main([name, '--help'])\n"
        "sys.exit('numba' in sys.modules)"
    )
    assert subprocess.run([sys.executable, "-c", code], capture_output=True).returncode == 0
