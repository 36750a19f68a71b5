"""The form that starts a search: its values, the fields on offer, and the question that they ask."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field, replace
from typing import Any, Self

from standout.change.options import ChangeOptions
from standout.errors import InputError, unknown
from standout.explorer import targets
from standout.explorer.dataset import OpenData
from standout.explorer.fields import Field
from standout.explorer.miners import BASKET_COLUMNS, MINERS, Miner, find_miner, page_text
from standout.explorer.targets import KIND, ChosenTarget
from standout.hotspots.options import NEED_A_TARGET, HotspotOptions
from standout.option_table import value_in_words
from standout.patterns.text import value_text
from standout.subgroups.options import Options


@dataclass(frozen=True)
class Form:
    """`values` are by field. Those of other miners and targets stay, for when the user returns to them."""

    miner: str = "subgroups"
    values: Mapping[str, Any] = field(default_factory=dict)

    def changed(self, values: Mapping[str, Any]) -> Self:
        kept = targets.forgetting(self.values, values)
        if values.get("by", kept.get("by")) != kept.get("by"):
            kept = {name: value for name, value in kept.items() if name not in ("before", "after")}
        return replace(self, values={**kept, **values})

    def for_miner(self, name: str) -> Self:
        """A kind of target that the miner does not take gives way to a plain one."""
        aims, form = find_miner(name).aims, replace(self, miner=name)
        kinds = aims and aims.kinds
        is_taken = not kinds or self.values.get(KIND, targets.PLAIN) in kinds
        return form if is_taken else form.changed({KIND: targets.PLAIN})

    def without(self, name: str) -> Self:
        return replace(self, values={own: value for own, value in self.values.items() if own != name})

    def miner_for(self, dataset: OpenData) -> str:
        return self.miner if self.miner in miners_for(dataset) else "rules"

    def fields(self, dataset: OpenData) -> list[Field]:
        """Only what this miner takes, of this data and with this target."""
        miner = MINERS[self.miner_for(dataset)]
        aim = list(targets.fields(dataset, self.values, miner.aims)) if miner.aims else []
        options = list(_option_fields(miner, dataset, self.values.get("weights") in dataset.columns))
        has_target = bool(targets.columns_in({each.name: each.value for each in aim}))
        if miner.table is Options:
            kind = next(each.value for each in aim if each.name == KIND)
            options = list(filter(None, (targets.narrowed(kind, each) for each in options)))
        elif miner.table is HotspotOptions and not has_target:
            options = [each for each in options if each.name not in NEED_A_TARGET]
        elif miner.table is ChangeOptions:
            options = list(_change_fields(options, dataset, self.values.get("by"), has_target))
        return aim + [
            each.given(self.values[each.name], dataset.columns) if each.name in self.values else each
            for each in options
        ]

    def summary(self, dataset: OpenData) -> dict[str, Any]:
        miner = MINERS[self.miner_for(dataset)]
        fields = [each._replace(problem=page_text(each.problem, miner)) for each in self.fields(dataset)]
        return {
            "miner": self.miner_for(dataset),
            "miners": {
                name: {"label": each.label, "about": each.about, "action": each.action}
                for name, each in miners_for(dataset).items()
            },
            "target": targets.columns_in({each.name: each.value for each in fields}),
            "left_out": self.values.get("ignore") or [],
            "fields": [each._asdict() for each in fields],
        }


@dataclass(frozen=True)
class FormQuestion:
    """What a form asks of a dataset. `options` are those that differ from their defaults."""

    form: Form
    miner: Miner
    target: ChosenTarget | None
    options: dict[str, Any]

    @classmethod
    def of(cls, form: Form, dataset: OpenData) -> Self:
        find_miner(form.miner)
        fields, name = form.fields(dataset), form.miner_for(dataset)
        for each in fields:
            if each.problem:
                raise InputError(each.problem)
            if each.required and each.value is None:
                raise InputError(f"Fill in “{each.label}” first.")
        values, miner = {each.name: each.value for each in fields}, MINERS[name]
        options = {
            each.name: each.value
            for each in fields
            if each.name in miner.options and repr(each.value) != repr(each.default)
        }
        target = ChosenTarget.of(dataset, values)
        aim = {name: value for name, value in values.items() if name not in miner.options}
        return cls(Form(name, aim | options), miner, target, options)

    def settings(self) -> list[str]:
        """The options that the user changed, in the form's words."""
        declared = self.miner.options
        return [
            f"{declared[name].label}: {value_in_words(value, declared[name])}"
            for name, value in self.options.items()
        ]


def check_names(values: Mapping[str, Any]) -> None:
    """Only the form's fields pass: another option might name a file."""
    known = {name for miner in MINERS.values() for name, option in miner.options.items() if option.form}
    for name in values:
        if name not in known and not name.startswith(targets.PREFIX):
            raise unknown("option", name, known)


def miners_for(dataset: OpenData) -> dict[str, Miner]:
    return {name: miner for name, miner in MINERS.items() if dataset.is_table or miner.takes_baskets}


def _change_fields(
    fields: list[Field], dataset: OpenData, by: str | None, has_target: bool
) -> Iterator[Field]:
    """The two sides are chosen from the values of the column `by`, or typed where those are many."""
    column = dataset.table.column(by) if by and by in dataset.columns else None
    for each in fields:
        if each.name == "baseline":
            yield each._replace(control="column")  # Any other text might name a file.
        elif each.name == "measure" and not has_target:
            yield each._replace(value="count", choices=[own for own in each.choices if own[0] == "count"])
        elif each.name not in ("before", "after"):
            yield each
        elif column and column.kind in ("date", "datetime"):
            yield each._replace(blank="automatic, or such as 2024-02")
        elif column and (texts := list(map(value_text, targets.few_values(column)))):
            yield each._replace(
                control="choice", choices=[(None, "Automatic"), *zip(texts, texts, strict=True)]
            )
        elif column:
            yield each._replace(blank="such as 5, or 1..12")


def _option_fields(miner: Miner, dataset: OpenData, has_weights: bool) -> Iterator[Field]:
    for name, option in miner.options.items():
        needs_a_table = name in BASKET_COLUMNS and not dataset.is_table
        if not option.form or needs_a_table or (name == "weights_are" and not has_weights):
            continue
        field = Field.of(name, option)
        is_of_units = name == "groups" and field.control == "column"
        yield field._replace(choices=[(False, "none: the rows are independent")]) if is_of_units else field
