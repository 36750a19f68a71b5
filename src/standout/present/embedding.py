"""Charts inside a page that loads nothing from elsewhere."""

import json
from functools import cache
from typing import Any


@cache
def vega_bundle() -> str:
    """JavaScript that defines `vegaEmbed`, `vegaLite` and `vega`. The first call takes about a second."""
    import vl_convert

    return vl_convert.javascript_bundle()  # type: ignore[call-arg]


def script_json(content: Any) -> str:
    """JSON that cannot end the script element that holds it. A chart stands for its specification."""
    text = json.dumps(content, default=lambda chart: chart.to_dict(validate=False), separators=(",", ":"))
    return text.replace("<", "\\u003c")


def svg(chart: Any) -> str:
    """A chart as an SVG element, which needs no script. Vega escapes the text in it."""
    import vl_convert

    return vl_convert.vegalite_to_svg(chart.to_dict(validate=False), allowed_base_urls=[])
