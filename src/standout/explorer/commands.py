"""What the page can change. Each command takes the workspace and JSON arguments.

The page is then sent the new state, with whatever the command returns. A command names what to change,
and never sends a whole new state, so two tabs do not undo each other's work.
"""

from collections.abc import Callable
from typing import Any, TypeVar

from standout.errors import InputError
from standout.explorer import saving, targets
from standout.explorer.dataset import DataFile
from standout.explorer.focus import Focus, first_step
from standout.explorer.form import Form, check_names
from standout.explorer.history import EditHistory, Step
from standout.explorer.miners import MINERS
from standout.explorer.workspace import Pin, Removal, State, Workspace
from standout.patterns.sql import find_dialect
from standout.patterns.text import describe

Json = dict[str, Any]
Command = TypeVar("Command", bound=Callable[..., Json | None])

COMMANDS: dict[str, Callable[..., Json | None]] = {}


def command(function: Command) -> Command:
    COMMANDS[function.__name__] = function
    return function


@command
def sync(space: Workspace) -> None:
    """Changes nothing: the page asks for the state."""


@command
def undo(space: Workspace) -> None:
    space.undo()


@command
def read_again(space: Workspace, reading: Json) -> None:
    space.state.open_dataset.file.read_as(reading)  # An unknown option is refused at once.
    space.read_again("the change of reading", lambda file: file.read_as(reading))


@command
def retype(space: Workspace, column: str, kind: str | list[str]) -> None:
    space.read_again(f"the new type of {column}", lambda file: file.retyped(column, kind), column)


@command
def retry_unread(space: Workspace, reading: Json) -> Json:
    if space.state.unread is None:
        raise InputError("No file is waiting to be read.")
    return open_file(space, space.state.unread.file.read_as(reading))


def open_file(space: Workspace, file: DataFile) -> Json:
    with space.opening(file.name) as open_it:
        if opened := open_it(file):
            saving.take_up(space, file)
    return {"opened": opened}


@command
def dismiss_unread(space: Workspace) -> None:
    space.change(unread=None)


@command
def use_open_file(space: Workspace, name: str) -> None:
    """For the part of a saved workspace whose file had this name."""
    saving.take_up(space, space.state.open_dataset.file, name)


@command
def dismiss_awaited(space: Workspace) -> None:
    awaited = space.state.awaited
    space.change(Removal("dropping the saved runs", lambda: space.change(awaited=awaited)), awaited=None)


@command
def fill_in(space: Workspace, miner: str | None = None, values: Json | None = None, clear: str = "") -> None:
    """Choose a miner, give some fields their values, or put one back to its default."""
    check_names(values or {})
    with space.lock:
        form = space.state.form
        space.change(form=form.for_miner(miner or form.miner).changed(values or {}).without(clear))


@command
def list_column(space: Workspace, field: str, column: str, listed: bool) -> None:
    """Add a column to a field of several, such as those left out, or take it off."""
    with space.lock:
        others = [name for name in space.state.form.values.get(field) or () if name != column]
        fill_in(space, values={field: others + [column] * listed})


@command
def aim_at(space: Workspace, column: str) -> None:
    miner = space.state.form.miner
    fill_in(space, "subgroups" if MINERS[miner].takes_baskets else miner, targets.plain(column))


@command
def start(space: Workspace, miner: str | None = None, values: Json | None = None) -> Json:
    """Run the form, once the file is read as the user last asked. A suggestion fills some of it in first."""
    if miner or values:
        fill_in(space, miner, values)
    form = space.state.form
    state = space.settled()
    return {"run": space.start(state.open_dataset, form).number}


@command
def run_again(space: Workspace, run: int) -> Json:
    search = space.state.search(run)
    return {"run": space.start(search.dataset, search.question.form).number}


@command
def use_settings(space: Workspace, run: int) -> None:
    with space.lock:
        before = space.state.form
        removal = Removal(f"taking the settings of run {run}", lambda: space.change(form=before))
        space.change(removal, form=space.state.search(run).question.form)


@command
def search_inside(space: Workspace, run: int) -> Json:
    """The subgroup in hand, with the run's own data, target and options."""
    focus = _in_hand(space.state, run)
    values = {"within": describe(focus.conditions) if focus.conditions else None}
    if focus.class_text is not None:
        values[targets.VALUE] = focus.class_text
    form = Form("subgroups", {**focus.search.question.form.values, **values})
    return {"run": space.start(focus.search.dataset, form).number}


@command
def cancel(space: Workspace, run: int) -> None:
    space.state.search(run).cancel()


@command
def discard(space: Workspace, run: int) -> None:
    space.discard(run)


@command
def select(space: Workspace, run: int, where: str, value: str | None = None) -> None:
    _go_to(space, Focus.of(space.state.search(run), where, value), None)


@command
def edit(
    space: Workspace,
    run: int,
    where: str | None = None,
    value: str | None = None,
    add: str = "",
    drop: str = "",
) -> None:
    """Give the subgroup in hand another description or class, or add a condition, drop one, or both."""
    search, step = space.state.search(run), history_of(space.state, run).current
    focus = Focus.of(search, step.where if where is None else where, step.value if value is None else value)
    if add or drop:
        focus = focus.edited(add, drop)
    _go_to(space, focus, step.origin)


@command
def step(space: Workspace, run: int, by: int) -> None:
    """Undo or redo edits."""
    with space.lock:
        space.remember(run, history_of(space.state, run).moved(by))


@command
def pin(space: Workspace, run: int) -> None:
    focus = _in_hand(space.state, run)
    if not pin_of(space.state, focus):
        space.pin(Pin(run, focus.where, focus.class_text))


@command
def unpin(space: Workspace, run: int, where: str, value: str | None = None) -> None:
    space.unpin(Pin(run, where, value))


@command
def set_dialect(space: Workspace, dialect: str) -> None:
    find_dialect(dialect)
    space.change(dialect=dialect)


def history_of(state: State, run: int) -> EditHistory:
    return state.histories.get(run) or EditHistory((first_step(state.search(run)),))


def pin_of(state: State, focus: Focus) -> Pin | None:
    """The pin with the same conditions, in whatever order."""
    for each in state.pins:
        if (each.run, each.value) == (focus.search.number, focus.class_text) and focus.is_written(each.where):
            return each
    return None


def _in_hand(state: State, run: int) -> Focus:
    return Focus.of(state.search(run), *history_of(state, run).current[:2])


def _go_to(space: Workspace, focus: Focus, origin: int | None) -> None:
    """Measuring it first keeps a description with no rows out of the history."""
    rank, run = focus.rank, focus.search.number
    new = Step(focus.where, focus.class_text, rank or origin, rank is None)
    with space.lock:
        space.remember(run, history_of(space.state, run).then(new))
