"""Executing one lesson through papermill."""

import logging
import sys
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import nbformat
import papermill
from nbclient.exceptions import CellTimeoutError, DeadKernelError

from facestudy.course.kernels import Kernel
from facestudy.course.ledger import CourseError
from facestudy.headless import CELL_TIMEOUT_SECONDS

# What papermill adds to a notebook, and so does not count when a reader numbers the cells.
ADDED_CELL_TAGS = {"injected-parameters", "papermill-error-cell-tag"}


@dataclass(frozen=True)
class Execution:
    """A notebook as far as it ran, and what stopped it, if anything did."""

    notebook: nbformat.NotebookNode
    failure: str | None


def execute(
    lesson: Path, parameters: Mapping[str, Any], kernel: Kernel, timeout: int = CELL_TIMEOUT_SECONDS
) -> Execution:
    """Run a lesson in a kernel that has run nothing else."""
    logging.getLogger("papermill").setLevel(logging.CRITICAL)
    running, cause = [], None
    try:
        papermill.execute_notebook(
            nbformat.read(lesson, as_version=4),
            None,
            dict(parameters),
            kernel_name=kernel.kernel_name,
            km=kernel,
            execution_timeout=timeout,
            progress_bar=sys.stderr.isatty() and {"desc": lesson.stem, "leave": False},
            request_save_on_cell_execute=False,
            # papermill returns no notebook if it fails.
            on_notebook_start=lambda notebook: running.append(notebook),
        )
    except papermill.PapermillExecutionError as error:
        cause = f"{error.ename}: {error.evalue}"
    except CellTimeoutError:
        cause = f"it ran for more than {timeout} s. Raise the limit with --timeout."
    except DeadKernelError:
        cause = "the kernel died, which usually means that it ran out of memory."
    except RuntimeError as error:
        if running:
            raise
        raise CourseError(f"The kernel for {lesson.stem} did not start: {error}") from None
    (notebook,) = running
    failure = cause and f"{lesson.stem} failed in {_failed_cell(notebook)}: {cause}"
    return Execution(_without_run_records(notebook), failure)


def declared_parameters(lesson: Path) -> set[str]:
    return set(papermill.inspect_notebook(lesson))


def _failed_cell(notebook: nbformat.NotebookNode) -> str:
    cells = [cell for cell in notebook.cells if not ADDED_CELL_TAGS & set(cell.metadata.tags)]
    started = [cell for cell in cells if cell.metadata.papermill.get("start_time")]
    first_line = started[-1].source.partition("\n")[0] if started else ""
    return f"cell {len(started)} ({first_line})"


def _without_run_records(notebook: nbformat.NotebookNode) -> nbformat.NotebookNode:
    """Drop the paths, timings and widget state that papermill and the kernel leave behind."""
    notebook.metadata = {
        "kernelspec": {"display_name": "Python 3", "language": "python", "name": "python3"},
        "language_info": {"name": "python", "pygments_lexer": "ipython3"},
    }
    for cell in notebook.cells:
        cell.metadata = {
            key: value
            for key, value in cell.metadata.items()
            if value and key not in ("papermill", "execution")
        }
    return nbformat.from_dict(notebook)
