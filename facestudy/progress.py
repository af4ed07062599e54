"""One kind of progress bar for every long wait."""

import sys
import threading
from collections.abc import Iterable, Sized
from typing import TypeVar

from tqdm import tqdm

from facestudy.headless import wants_widgets

Item = TypeVar("Item")


def progress(items: Iterable[Item], description: str, total: int | None = None) -> Iterable[Item]:
    """Iterate with a bar that appears after a second and leaves nothing behind."""
    if not wants_widgets() or threading.current_thread() is not threading.main_thread():
        return items
    total = len(items) if isinstance(items, Sized) else total
    if not _in_a_kernel():
        return tqdm(items, description, total, leave=False, disable=None, delay=1)
    from facestudy.cell_bar import cell_bar

    return cell_bar().count(items, description, total)


def watch_cells() -> None:
    """From now on, show a bar under any slow cell of this notebook, even if it counts nothing."""
    if wants_widgets() and _in_a_kernel():
        from facestudy.cell_bar import cell_bar

        cell_bar()


def _in_a_kernel() -> bool:
    if "ipykernel" not in sys.modules:
        return False
    from IPython import get_ipython

    return hasattr(get_ipython(), "kernel")
