"""Showing a reader's file names and labels as text, never as HTML, Markdown or maths."""

import html
from collections.abc import Iterable

import pandas as pd
from matplotlib import font_manager

from facestudy.display.tables import Table

# MathJax 2 and 3 leave the dollar signs inside such an element alone.
NOT_MATHS = '<div class="tex2jax_ignore mathjax_ignore">%s</div>'
OPEN_ROWS = 12


class Notes:
    """Sentences, shown as a list."""

    def __init__(self, sentences: Iterable[str]) -> None:
        self.sentences = [_printable(sentence) for sentence in sentences]

    def __repr__(self) -> str:
        return "\n".join(f"- {sentence}" for sentence in self.sentences)

    def _repr_html_(self) -> str:
        items = "".join(f"<li>{html.escape(sentence)}</li>" for sentence in self.sentences)
        return NOT_MATHS % f"<ul>{items}</ul>"


class Listing(Table):
    """A `Table` that folds away all but its first rows. Without rows, it says ``empty``."""

    def __init__(self, frame: pd.DataFrame, empty: str = "None.") -> None:
        super().__init__(frame.reset_index(drop=True))
        self.text, self.empty = self.text.map(_printable), empty

    def __repr__(self) -> str:
        return super().__repr__() if len(self.text) else self.empty

    def _repr_html_(self) -> str:
        content = Table(self.text[:OPEN_ROWS])._repr_html_() if len(self.text) else self.empty
        if len(rest := self.text[OPEN_ROWS:]):
            folded = Table(rest)._repr_html_()
            content += (
                f"<details><summary>The other rows ({len(rest):,})</summary>{folded}</details>"
            )
        return NOT_MATHS % content


def _printable(text: str) -> str:
    """With escapes for control characters, and for bytes of a file's name that are not text."""
    return "".join(each if each.isprintable() else ascii(each)[1:-1] for each in text)


def drawable(text: str, most: int = 36) -> str:
    """Short, and with a box for each character that the figures' font lacks."""
    font = font_manager.get_font(font_manager.findfont(font_manager.FontProperties()))
    shown = "".join(each if font.get_char_index(ord(each)) else "□" for each in _printable(text))
    return shown if len(shown) <= most else f"{shown[: most - 1]}…"
