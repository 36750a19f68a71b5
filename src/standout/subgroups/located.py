"""Run a search in the way that suits where the rows live."""

from collections.abc import Callable

from standout.execution.run import Run
from standout.patterns.subgroup import Subgroup
from standout.rows.scope import MemorySource
from standout.subgroups.findings import Findings
from standout.subgroups.options import Options
from standout.subgroups.prepare import Prepared, prepare
from standout.subgroups.question import Question, open_for, open_to_sample
from standout.table.table import Table
from standout.targets.base import Target


def search_in(
    data: object,
    target: Target,
    value: object,
    options: Options,
    run: Run,
    client: object,
    search: Callable[[Prepared], tuple[Findings, Subgroup | None]],
) -> tuple[Findings, Subgroup | None]:
    """The textbook top k counts every row at each step. Other lists search a large table's sample."""
    if not options.diverse and options.alpha is None:
        with open_for(data, target, options, run, client) as source:
            return search(prepare(Question.of(source, target, value, options), options, run))
    with open_to_sample(data, target, options, run, client) as table:
        if isinstance(table, Table):
            return search(prepare(Question.of(MemorySource(table), target, value, options), options, run))
        from standout.subgroups.large import search_large

        return search_large(table, target, value, options, run, search)
