"""A result as an HTML fragment, which takes its colours from the notebook's theme."""

from collections.abc import Iterable, Sequence
from html import escape

from standout.present.listing import Listing


def render(listing: Listing, sentences: Sequence[str]) -> str:
    parts = [f"<p>{escape(line)}</p>" for line in listing.heading]
    if listing.labels:
        rows = [
            _row("td", label, " ".join(description), cells, sentences[position] if sentences else "")
            for position, (label, description, *cells) in enumerate(
                zip(listing.labels, listing.descriptions, *listing.columns.values(), strict=True)
            )
        ]
        head = _row("th", "#", listing.noun, listing.columns, "")
        parts.append(f"<table><thead>{head}</thead><tbody>{''.join(rows)}</tbody></table>")
    if listing.notes:
        items = "".join(f"<li>{escape(note)}</li>" for note in listing.notes)
        parts.append(f"<details open><summary>Notes</summary><ul>{items}</ul></details>")
    # The classes keep MathJax from reading the text between two dollar signs as a formula.
    return f'<div class="tex2jax_ignore mathjax_ignore">{"".join(parts)}</div>'


def _row(tag: str, label: str, description: str, cells: Iterable[object], hint: str) -> str:
    figures = "".join(
        f'<{tag} style="text-align:right;white-space:nowrap">{escape(str(cell))}</{tag}>' for cell in cells
    )
    start = f'<{tag}>{escape(label)}</{tag}><{tag} style="text-align:left">{escape(description)}</{tag}>'
    return f'<tr title="{escape(hint)}">{start}{figures}</tr>'
