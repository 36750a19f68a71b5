import csv
import inspect
import io
import json
import os
import runpy
import subprocess
import sys
from dataclasses import fields
from pathlib import Path

import polars as pl
import pytest
from results.results import SMOKERS, findings

import standout
from standout.cli import main
from standout.cli.arguments import column_and_rest
from standout.cli.output import say
from standout.cli.reading import ReadFlags
from standout.cli.subgroups import SubgroupFlags
from standout.errors import Setting

EXAMPLES = Path(__file__).parents[2] / "examples"
FAULTS = EXAMPLES / "faults.csv"
COMMAND = [sys.executable, "-m", "standout"]


@pytest.fixture
def run(capsys):
    def run(*arguments):
        try:
            main([str(argument) for argument in arguments])
        except SystemExit as stop:
            return stop.code, *capsys.readouterr()
        return 0, *capsys.readouterr()

    return run


@pytest.fixture
def saved(tmp_path):
    findings(SMOKERS).save(tmp_path / "found.json")
    return tmp_path / "found.json"


def test_the_example_is_what_its_generator_makes():
    assert FAULTS.read_text() == runpy.run_path(EXAMPLES / "make_faults.py")["make_csv"]()


def test_the_example_gives_its_planted_causes(run):
    status, out, _ = run("subgroups", FAULTS, "--target", "fault=yes", "--format", "json")
    named = [sorted(each["column"] for each in found["conditions"]) for found in json.loads(out)["subgroups"]]
    assert status == 0
    assert sorted(named) == [["built", "model"], ["cure_temperature", "seal_supplier"], ["plant", "shift"]]


def test_every_format_gives_what_python_gives(run, tmp_path):
    found = standout.find_subgroups(FAULTS, "fault", depth=2, k=4, diverse=False, alpha=None, bins=5)
    command = [
        "subgroups",
        FAULTS,
        *["--target", "fault", "--depth", "2", "-k", "4", "--no-diverse", "--alpha", "none", "--bins", "5"],
    ]
    _, out, err = run(*command, "--save", tmp_path / "found.json")
    assert str(found).startswith(f"{out}\nNote: ")
    assert "serial" in err
    assert standout.load(tmp_path / "found.json") == found
    assert run(*command, "--format", "json")[1] == found.to_json()
    assert pl.read_csv(run(*command, "--format", "csv")[1].encode())["mean"].to_list() == [
        s.mean for s in found
    ]


@pytest.mark.parametrize(
    ("options", "function", "others"),
    [(SubgroupFlags, "find_subgroups", {"client"}), (ReadFlags, "read_table", set())],
)
def test_options_mirror_the_python_names(options, function, others):
    parameters = inspect.signature(getattr(standout, function)).parameters.values()
    names = {each.name for each in parameters if each.kind is each.KEYWORD_ONLY}
    assert {field.name.removeprefix("no_") for field in fields(options)} == names - others


def test_only_given_options_are_passed_on():
    search = SubgroupFlags(
        columns=["a,b", "c, d"],
        min_size="5%",
        max_size="10",
        alpha="None",
        quality="0.5",
        bins=["a=30,50", "b=1"],
    )
    assert search.options(["a", "b", "c, d"]) == {
        "columns": ["a", "b", "c, d"],
        "min_size": 0.05,
        "max_size": 10,
        "alpha": None,
        "quality": 0.5,
        "bins": {"a": ["30", "50"], "b": ["1"]},
    }


def test_types():
    types = ReadFlags(types=["zip=category,day=date", "size=S,M,L", "a=b=number"]).options()["types"]
    assert types == {"zip": "category", "day": "date", "size": ["S", "M", "L"], "a=b": "number"}


@pytest.mark.parametrize(
    ("text", "parts"),
    [
        ("income=>50K", ("income", ">50K")),
        ("income=<=50K", ("income", "<=50K")),
        ("income = low", ("income", "low")),
        ("x=y", ("x=y", None)),
        ("x=y=1", ("x=y", "1")),
        ("x=z", ("x", "z")),
    ],
)
def test_targets_with_equals_signs(text, parts):
    assert column_and_rest(text, ["income", "x", "x=y"]) == parts


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["--target", "falt"], "Did you mean 'fault'"),
        (["--target", "plant=Leds"], "Did you mean 'Leeds'"),
        (["--target", "fault=yes", "--value", "no"], "two values"),
        (["--target", "fault", "--depth", "deep"], "--depth"),
        (["--target", "fault", "--min-size", "few"], "--min-size takes a number"),
        (["--target", "fault", "--dept", "2"], "--depth"),
        (["--target", "fault", "--save", FAULTS], "is an input"),
        (["--target", "fault", "--save", EXAMPLES / "absent" / "x.json"], "no such folder"),
        ([], "--target"),
    ],
)
def test_bad_input_gets_one_line_and_status_2(run, arguments, message):
    status, out, err = run("subgroups", FAULTS, *arguments)
    assert (status, out, err.count("\n")) == (2, "", 1)
    assert message in err


def test_apply_keeps_cells_as_written(run, saved, tmp_path):
    (tmp_path / "new.csv").write_text(
        "zip,age,smoker,note\n007,55.50,TRUE,=1+1\n008,NA,TRUE,-5\n009,70,FALSE,x\n"
    )
    status, out, err = run("apply", saved, tmp_path / "new.csv")
    assert list(csv.reader(io.StringIO(out))) == [
        ["zip", "age", "smoker", "note", "subgroup_1"],
        ["007", "55.50", "TRUE", "'=1+1", "true"],
        ["008", "NA", "TRUE", "-5", "false"],
        ["009", "70", "FALSE", "x", "false"],
    ]
    assert status == 0
    assert "subgroup_1 (1 of 3 rows): smoker = true and 50 <= age < 70" in err
    run("apply", saved, tmp_path / "new.csv", "--output", tmp_path / "out.csv")
    assert (tmp_path / "out.csv").read_text() == out
    run("apply", saved, tmp_path / "out.csv", "-o", tmp_path / "out.parquet")
    assert pl.read_parquet(tmp_path / "out.parquet").columns[-2:] == ["subgroup_1", "new_subgroup_1"]


def test_advice_names_the_commands_options(capsys):
    say("Choose another with ", Setting("date_format", ...), ". It holds 'a with b=c'.")
    assert capsys.readouterr().err == "Choose another with --date-format. It holds 'a with b=c'.\n"


def test_version(run):
    assert run("--version")[1].startswith("standout 0.")


def test_a_closed_pipe_is_quiet(saved, tmp_path):
    (tmp_path / "new.csv").write_text("age,smoker\n" + "55,true\n" * 120_000)
    arguments = [*COMMAND, "apply", saved, tmp_path / "new.csv"]
    with subprocess.Popen(arguments, stdout=subprocess.PIPE, stderr=subprocess.PIPE) as process:
        process.stdout.readline()
        process.stdout.close()
        assert b"Error" not in process.stderr.read()
    assert process.returncode == 141


def test_a_terminal_without_unicode(tmp_path):
    (tmp_path / "x.csv").write_text("größe,y\n" + "groß,1\nklein,0\n" * 50, encoding="utf-8")
    arguments = [*COMMAND, "subgroups", tmp_path / "x.csv", "--target", "y"]
    done = subprocess.run(arguments, capture_output=True, env=os.environ | {"PYTHONIOENCODING": "ascii"})
    assert done.returncode == 0
    assert rb"gr\xf6\xdfe" in done.stdout


def test_ctrl_c_does_not_wait_for_threads():
    script = """
import signal, threading, standout.cli.reading, standout.cli as cli
signal.signal(signal.SIGINT, signal.default_int_handler)
threading.Thread(target=threading.Event().wait).start()
cli.reading.ReadFlags.read = lambda *_: signal.raise_signal(signal.SIGINT)
cli.main(["subgroups", "x.csv", "--target", "y"])
"""
    done = subprocess.run([sys.executable, "-c", script], capture_output=True, timeout=60)
    assert (done.returncode, done.stderr) == (130, b"")


def test_ambiguous_dates_name_the_commands_option(tmp_path, capsys):
    (tmp_path / "days.csv").write_text("day,y\n03/04/2020,1\n05/06/2020,0\n")
    with pytest.raises(SystemExit):
        main(["subgroups", str(tmp_path / "days.csv"), "--target", "y"])
    assert "with --date-format %d/%m/%Y or --date-format %m/%d/%Y." in capsys.readouterr().err


@pytest.mark.skipif(sys.platform != "linux", reason="limits the size of files")
@pytest.mark.parametrize("name", ["out.csv", "out.parquet"])
def test_a_full_disk_leaves_the_old_file(name, tmp_path):
    standout.find_subgroups(FAULTS, "fault", depth=1).save(saved := tmp_path / "saved.json")
    (old := tmp_path / name).write_text("old")
    limited = ["sh", "-c", 'ulimit -f 1; exec "$@"', "sh", *COMMAND]
    ended = subprocess.run([*limited, "apply", saved, FAULTS, "-o", old], capture_output=True, text=True)
    assert (ended.returncode, old.read_text()) == (1, "old")
    assert "Cannot write" in ended.stderr
    assert set(tmp_path.iterdir()) == {saved, old}


@pytest.mark.skipif(not Path("/dev/full").exists(), reason="needs a device that is always full")
def test_a_full_disk_is_the_machines_failure(run, saved, tmp_path):
    (tmp_path / "new.csv").write_text("age,smoker\n55,true\n")
    status, _, complaint = run("apply", saved, tmp_path / "new.csv", "-o", "/dev/full")
    assert status == 1 and "Cannot write /dev/full" in complaint


def test_sigterm_leaves_no_draft(saved, tmp_path):
    (tmp_path / "new.csv").write_text("age,smoker\n55,true\n")
    code = """
import signal, standout.cli, standout.present.spreadsheet as spreadsheet
spreadsheet.for_csv = lambda rows: signal.raise_signal(signal.SIGTERM)
standout.cli.main()
"""
    before = set(tmp_path.iterdir())
    ended = subprocess.run(
        [sys.executable, "-c", code, "apply", saved, "new.csv", "-o", "out.csv"], cwd=tmp_path
    )
    assert (ended.returncode, set(tmp_path.iterdir())) == (143, before)
