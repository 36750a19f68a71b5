"""Charts inside a page that loads nothing from elsewhere."""

import os
from functools import cache
from typing import Any

from standout.table.forks import fork_error


@cache
def _drawing_process() -> int:
    return os.getpid()


def _converter() -> Any:
    """Its thread starts on first use, and a forked process would wait for it for ever."""
    if _drawing_process() != os.getpid():
        raise fork_error("draw charts", "drew one")
    import vl_convert

    return vl_convert


@cache
def vega_bundle() -> str:
    """JavaScript that defines `vegaEmbed`, `vegaLite` and `vega`. The first call takes about a second."""
    return str(_converter().javascript_bundle())


def svg(chart: Any) -> str:
    """A chart as an SVG element, which needs no script. Vega escapes the text in it."""
    return str(_converter().vegalite_to_svg(chart.to_dict(validate=False), allowed_base_urls=[]))
