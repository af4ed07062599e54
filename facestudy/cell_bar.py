"""The progress bar of a notebook: one under each slow cell, gone when the cell ends."""

import contextvars
import functools
import html
import threading
import time
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from typing import Any, TypeVar

import ipywidgets
from IPython import get_ipython
from IPython.display import display

Item = TypeVar("Item")

DELAY_SECONDS = 1.0
TICK_SECONDS = 0.25


@dataclass(eq=False)
class _Count:
    description: str
    total: int | None
    done: int = 0


class CellBar:
    """Shows the outermost loop that is being counted, or else only that the cell is at work."""

    def __init__(self, shell: Any) -> None:
        self._counts: list[_Count] = []
        self._running: tuple[threading.Thread, threading.Event] | None = None
        shell.events.register("pre_run_cell", self._start)
        shell.events.register("post_run_cell", self._stop)
        if shell.kernel.get_parent().get("msg_type") == "execute_request":  # and not a slider
            self._start()

    def count(self, items: Iterable[Item], description: str, total: int | None) -> Iterator[Item]:
        counts, count = self._counts, _Count(description, total)
        counts.append(count)
        try:
            for item in items:
                yield item
                count.done += 1
        finally:
            counts.remove(count)

    def _start(self, *_: object) -> None:
        self._stop()
        self._counts, ended = [], threading.Event()
        # The context tells the kernel which cell the thread's output belongs to.
        ticker = threading.Thread(
            target=contextvars.copy_context().run, args=(self._show_until, ended), daemon=True
        )
        self._running = ticker, ended
        ticker.start()

    def _stop(self, *_: object) -> None:
        if self._running:
            (ticker, ended), self._running = self._running, None
            ended.set()
            ticker.join()

    def _show_until(self, ended: threading.Event) -> None:
        start = time.monotonic()
        if ended.wait(DELAY_SECONDS):
            return
        line = ipywidgets.HTML(self._line(start))
        # Without a text form, whether it had time to appear changes nothing that nbval compares.
        bundle = line._repr_mimebundle_()
        del bundle["text/plain"]
        output = display(bundle, raw=True, display_id=True)
        while not ended.wait(TICK_SECONDS):
            line.value = self._line(start)
        output.update({"text/plain": ""}, raw=True)
        line.close()

    def _line(self, start: float) -> str:
        count = next(iter(self._counts), _Count("Working", None))
        share = f'value="{count.done}" max="{count.total}"' if count.total else ""
        steps = f": {count.done:,} of {count.total:,}" if count.total else ""
        words = f"{time.monotonic() - start:.0f} s · {html.escape(count.description)}{steps}"
        return f'<progress {share} style="width: 240px"></progress>&ensp;{words}'


@functools.cache
def cell_bar() -> CellBar:
    """This kernel's bar, which watches every cell from the first call on."""
    return CellBar(get_ipython())
