"""Charts inside a page that loads nothing from elsewhere."""

import os
import subprocess
import sys
from functools import cache
from pathlib import Path
from typing import Any

from standout.errors import InputError
from standout.table.forks import fork_error

NO_RENDERER = "Charts cannot be drawn here: the renderer needs more address space than `ulimit -v` allows."
_TRIAL = """
import resource, sys, vl_convert
resource.setrlimit(resource.RLIMIT_CORE, (0, 0))
resource.setrlimit(resource.RLIMIT_AS, (int(sys.argv[1]),) * 2)
vl_convert.vegalite_to_svg({"mark": "point"})
"""


@cache
def can_draw() -> bool:
    """The renderer reserves tens of gigabytes of addresses, and aborts the whole process if it cannot.

    So under a limit it is first tried in another process, which gets the room that this one has left.
    """
    if sys.platform != "linux":
        return True
    import resource

    limit = resource.getrlimit(resource.RLIMIT_AS)[0]
    if limit == resource.RLIM_INFINITY:
        return True
    used = int(Path("/proc/self/statm").read_text().split()[0]) * resource.getpagesize()
    trial = subprocess.run([sys.executable, "-c", _TRIAL, str(limit - used)], capture_output=True)
    return trial.returncode == 0


def guarded(chart: Any) -> Any:
    """Where the renderer cannot start, a chart whose `save` says so, since Altair would start it."""
    if not can_draw():
        object.__setattr__(chart, "__class__", _without_pictures(chart.__class__))
    return chart


@cache
def _without_pictures(chart_class: Any) -> type:
    def save(chart: Any, fp: Any, format: str | None = None, **options: Any) -> None:
        if (format or Path(str(fp)).suffix[1:]) not in ("json", "html") or options.get("inline"):
            raise InputError(NO_RENDERER)
        chart_class.save(chart, fp, format, **options)

    return type(chart_class.__name__, (chart_class,), {"save": save})


@cache
def _drawing_process() -> int:
    return os.getpid()


def _converter() -> Any:
    """Its thread starts on first use, and a forked process would wait for it for ever."""
    if _drawing_process() != os.getpid():
        raise fork_error("draw charts", "drew one")
    if not can_draw():
        raise InputError(NO_RENDERER)
    import vl_convert

    return vl_convert


@cache
def vega_bundle() -> str:
    """JavaScript that defines `vegaEmbed`, `vegaLite` and `vega`. The first call takes about a second."""
    return str(_converter().javascript_bundle())


def svg(chart: Any) -> str:
    """A chart as an SVG element, which needs no script. Vega escapes the text in it."""
    return str(_converter().vegalite_to_svg(chart.to_dict(validate=False), allowed_base_urls=[]))
