"""Save a workspace, and take up a saved one as its files are opened."""

import json
import os
from dataclasses import astuple, replace

from standout.errors import InputError
from standout.explorer.dataset import READING, DataFile, OpenData
from standout.explorer.form import Form, FormQuestion, check_names
from standout.explorer.history import EditHistory, Step
from standout.explorer.saved import SUFFIX, SavedForm, SavedRun, SavedStep, SavedWorkspace
from standout.explorer.search import Search
from standout.explorer.workspace import Pin, State, Workspace
from standout.patterns.sql import DIALECTS
from standout.results import storage
from standout.results.base import name_of


def as_file(state: State) -> dict[str, str]:
    """Runs that still wait for their file are saved again, so that saving loses none."""
    runs = [_saved_run(search, state) for search in state.searches.values()]
    dataset = state.open_dataset
    waiting = state.awaited.runs if state.awaited else ()
    saved = SavedWorkspace(_saved_form(dataset.file, state.form), (*runs, *waiting), state.dialect)
    return {"name": dataset.file.stem + SUFFIX, "text": storage.dumps(saved)}


def _saved_form(file: DataFile, form: Form) -> SavedForm:
    return SavedForm(name_of(file.name), dict(file.reading), form.miner, dict(form.values))


def _saved_run(search: Search, state: State) -> SavedRun:
    history = state.histories.get(search.number, EditHistory(()))
    return SavedRun(
        _saved_form(search.dataset.file, search.question.form),
        search.state == "cancelled",
        tuple(SavedStep(pin.where, pin.value) for pin in state.pins if pin.run == search.number),
        tuple(SavedStep(*step) for step in history.steps),
        history.at,
    )


def load(space: Workspace, path: str | os.PathLike[str]) -> None:
    """Add a saved workspace to this one, at once as far as it is about the open file."""
    saved = storage.load(path, [SavedWorkspace])
    dialect = saved.dialect if saved.dialect in DIALECTS else None
    space.change(awaited=saved, dialect=dialect or space.state.dialect)
    if space.state.dataset:
        take_up(space, space.state.dataset.file)


def take_up(space: Workspace, file: DataFile, name: str | None = None) -> None:
    """Restore, on this file, what was saved for a file of its name, or of the `name` given."""
    name, saved = name or name_of(file.name), space.settled().awaited
    if saved is None or name not in saved.files:
        return
    datasets = {
        _key(each.file): each for each in [space.state.dataset] if each and each.file.path == file.path
    }

    def read(form: SavedForm) -> tuple[OpenData, Form]:
        check_names(form.values)
        # A query comes from the command line alone, since it might name any file.
        own = file.read_as({option: form.reading.get(option) for option in READING})
        if _key(own) not in datasets:
            datasets[_key(own)] = OpenData.read(own)
        return datasets[_key(own)], Form(form.miner, form.values)

    try:
        runs = [(run, *read(run.form)) for run in saved.runs if run.form.file == name]
        questions = [FormQuestion.of(form, dataset) for _, dataset, form in runs]
        last = read(saved.form) if saved.form and saved.form.file == name else None
    except InputError as error:
        raise InputError(f"The saved workspace does not fit {file.name}. ", error) from None
    with space.lock:
        searches = [
            _restored(space, run, dataset, question)
            for (run, dataset, _), question in zip(runs, questions, strict=True)
        ]
        if last:
            space.adopt(*last, "the saved reading and form")
        others = tuple(run for run in saved.runs if run.form.file != name)
        rest = replace(saved, runs=others, form=None if last else saved.form)
        space.change(awaited=rest if rest.files else None)
    space.work(searches)


def _key(file: DataFile) -> str:
    return json.dumps(file.reading, sort_keys=True)


def _restored(space: Workspace, run: SavedRun, dataset: OpenData, question: FormQuestion) -> Search:
    search = space.add_search(dataset, question)
    if run.is_cancelled:
        search.cancel()
    if run.steps:
        space.remember(
            search.number, EditHistory(tuple(Step(*astuple(each)) for each in run.steps)).moved(run.at)
        )
    space.change(pins=(*space.state.pins, *(Pin(search.number, pin.where, pin.value) for pin in run.pins)))
    return search
