"""What the benchmarks share: a stopwatch, and the page that each one writes."""

import os
import platform
import statistics
import sys
import time
from collections.abc import Callable
from pathlib import Path

import numpy as np
import pandas as pd
import sklearn


def seconds(job: Callable[[], object], repeats: int = 1) -> float:
    """The median wall time of ``job`` over some runs."""
    times = []
    for _ in range(repeats):
        start = time.perf_counter()
        job()
        times.append(time.perf_counter() - start)
    return statistics.median(times)


def report(*tables: pd.DataFrame, suffix: str = "") -> None:
    """Write results/<script><suffix>.md. The script's docstring gives title and method."""
    script = sys.modules["__main__"]
    name = Path(script.__file__).stem
    title, _, method = script.__doc__.partition("\n")
    machine = (
        f"Measured by `python benchmarks/{name}.py` on {os.cpu_count()} {platform.machine()} "
        f"cores, with Python {platform.python_version()}, NumPy {np.__version__} and "
        f"scikit-learn {sklearn.__version__}."
    )
    body = [
        table.astype(object).to_markdown(index=False, floatfmt=",.4g", intfmt=",")
        for table in tables
    ]
    page = "\n\n".join([f"# {title.rstrip('.')}", *body, method.strip(), machine]) + "\n"
    (Path(__file__).parent / "results" / f"{name}{suffix}.md").write_text(page, encoding="utf-8")
    print(page)
