"""The state of the workspace, as the page is sent it."""

import contextlib
from typing import Any

from standout.errors import InputError
from standout.explorer.commands import history_of, pin_of
from standout.explorer.dataset import OpenData
from standout.explorer.focus import Focus
from standout.explorer.miners import page_text
from standout.explorer.search import Search
from standout.explorer.suggestions import suggestions
from standout.explorer.workspace import State, Workspace


def snapshot(space: Workspace, version: int, revision: int) -> dict[str, Any] | None:
    """None if the page has this `version` and no search is under way. `revision` is that of its dataset."""
    state = space.state
    dataset, unread, searches = state.dataset, state.unread, state.searches.values()
    if version == state.version and not any(each.state == "running" for each in searches):
        return None
    told = {
        "version": state.version,
        "form": dataset and state.form.summary(dataset),
        "runs": [_run(each, state) for each in searches],
        "pins": [each._asdict() for each in state.pins],
        "dialect": state.sql_dialect,
        "undo": state.removals[-1].what if state.removals else None,
        "opening": state.opening and state.opening.name,
        "readings": state.readings,
        "refusal": state.refusal and dict(zip(("text", "column"), state.refusal, strict=True)),
        "awaited": state.awaited and state.awaited.files,
        "unread": unread
        and {
            "name": unread.file.name,
            "problem": unread.problem,
            "reading": [each._asdict() for each in unread.file.fields],
        },
    }
    return told | {"dataset": _dataset(dataset)} if dataset and dataset.revision != revision else told


def _dataset(dataset: OpenData) -> dict[str, Any]:
    return dataset.summary() | {
        "suggestions": [each._asdict() for each in suggestions(dataset)],
        "notes": [dataset.file.named(page_text(note)) for note in dataset.content.notes],
    }


def _run(search: Search, state: State) -> dict[str, Any]:
    summary = search.summary()
    if summary["editable"]:
        history, pin = history_of(state, search.number), None
        if any(each.run == search.number for each in state.pins):
            # A saved description may name a column that the file no longer has.
            with contextlib.suppress(InputError):
                pin = pin_of(state, Focus.of(search, *history.current[:2]))
        summary["in_hand"] = history.summary() | {"pin": pin and pin._asdict()}
    return summary
