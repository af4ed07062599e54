"""How much memory a job may take."""

import functools
from contextlib import suppress
from pathlib import Path

import psutil

# More threads are started only while their work stays under this.
MEMORY_BUDGET_BYTES = 3.2e9

OWN_GROUPS, ALL_GROUPS = Path("/proc/self/cgroup"), Path("/sys/fs/cgroup")
# For Linux's cgroups v2 and v1: the file with the limit, and the statistic that cannot be evicted.
CONTROLLERS = {"": ("memory.max", "anon"), "memory": ("memory.limit_in_bytes", "total_rss")}


def free_bytes() -> int:
    """What can be taken without swapping, or passing the limit of a container or a JupyterHub."""
    free = psutil.virtual_memory().available
    for group, limit, in_use in _limits():
        statistics = dict(map(str.split, (group / "memory.stat").read_text().splitlines()))
        free = min(free, limit - int(statistics.get(in_use, 0)))
    return max(free, 0)


def spare_bytes() -> float:
    """What may be spent only to go faster."""
    return min(MEMORY_BUDGET_BYTES, free_bytes() / 2)


@functools.cache
def _limits() -> list[tuple[Path, int, str]]:
    """Those on this process's control group and on the groups that hold it."""
    lines = OWN_GROUPS.read_text().splitlines() if OWN_GROUPS.exists() else []
    own = dict(line.split(":", 2)[1:] for line in lines)
    limits = []
    for controller in own.keys() & CONTROLLERS.keys():
        limit_file, in_use = CONTROLLERS[controller]
        path = Path(own[controller].lstrip("/"))
        for group in (ALL_GROUPS / controller / each for each in (path, *path.parents)):
            # A container may see its own group at the top; no limit is written "max".
            with suppress(OSError, ValueError):
                limit = int((group / limit_file).read_text())
                if limit < psutil.virtual_memory().total and (group / "memory.stat").exists():
                    limits.append((group, limit, in_use))
    return limits
