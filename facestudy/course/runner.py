"""`facestudy run`: the workbook without a reader."""

import shutil
import tempfile
import time
from collections.abc import Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from pathlib import Path
from typing import Any

from facestudy import headless
from facestudy.course.execution import declared_parameters, execute
from facestudy.course.kernels import one_ahead
from facestudy.course.ledger import CourseError
from facestudy.course.run_folder import RunFolder


def run_lessons(
    lessons: Sequence[Path],
    out: Path,
    parameters: Mapping[str, Any],
    timeout: int = headless.CELL_TIMEOUT_SECONDS,
    *,
    new_reference: bool = False,
) -> None:
    """Write each lesson's executed notebook and HTML page to ``out``, and its tables below that.

    Each lesson gets those of the parameters that it declares. The first failure stops the run,
    after its notebook and page are written. A run that stopped early is taken up where it left off.
    """
    settings = _share_out(parameters, lessons)
    folder = RunFolder(out, settings)
    waiting = [lesson for lesson in lessons if not folder.has_finished(lesson)]
    with tempfile.TemporaryDirectory() as results:
        for lesson in (lesson for lesson in lessons if lesson not in waiting):
            for table in folder.tables(lesson):  # The scoreboard reads them.
                shutil.copy(table, results)
            print(f"{lesson.stem}: done before the run stopped", flush=True)
        environment = {
            headless.RESULTS_VARIABLE: results,
            headless.NEW_REFERENCE_VARIABLE: "1" if new_reference else "",
        }
        # While a lesson runs, the last one's page is written and the next one's kernel starts.
        with closing(one_ahead(waiting, environment)) as kernels, ThreadPoolExecutor(1) as writer:
            writes = []
            for lesson, kernel in zip(waiting, kernels, strict=True):
                start = time.perf_counter()
                run = execute(lesson, settings[lesson], kernel, timeout)
                writes.append(writer.submit(folder.write, lesson, run, Path(results)))
                for write in writes if run.failure or lesson == waiting[-1] else writes[:-1]:
                    write.result()
                if run.failure:
                    raise CourseError(f"{run.failure}\nThe traceback is in {out / lesson.name}")
                print(f"{lesson.stem}: {time.perf_counter() - start:.0f} s", flush=True)
    folder.end_run()


def _share_out(parameters: Mapping[str, Any], lessons: Sequence[Path]) -> dict[Path, dict]:
    declared = {lesson: declared_parameters(lesson) for lesson in lessons}
    known = set().union(*declared.values())
    if unknown := parameters.keys() - known - {"data"}:
        raise CourseError(
            f"No chosen lesson has the parameter {', '.join(sorted(unknown))}. "
            f"They have: {', '.join(sorted(known))}."
        )
    return {
        lesson: {name: value for name, value in parameters.items() if name in names}
        for lesson, names in declared.items()
    }
