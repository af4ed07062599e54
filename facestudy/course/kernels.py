"""A fresh kernel for each lesson, which can get ready while an earlier lesson runs."""

import asyncio
import os
import tempfile
from collections.abc import Generator, Mapping, Sequence
from contextlib import ExitStack
from pathlib import Path
from typing import Any, Self

from jupyter_client import AsyncKernelManager
from jupyter_core.utils import run_sync

QUIET = ["--log-level=CRITICAL", "--HistoryManager.hist_file=:memory:"]
# By default, idle BLAS threads hold on to their cores for a tenth of a second after every call.
BRIEF_SPIN = {"OPENBLAS_THREAD_TIMEOUT": "20"}
# Importing these takes most of a short lesson's time, and the garbage collector, left on, a fifth
# of that. The lesson sees none of the names.
PRELOAD = (
    "exec('import gc; gc.disable(); import cv2, numba, seaborn, sklearn.model_selection, "
    "sklearn.svm; gc.freeze(); gc.enable()', {})"
)
LONGEST_SOCKET_PATH = 100  # The limit is 103 bytes on macOS, and a channel's number is added.


class Kernel(AsyncKernelManager):
    """Starts without waiting, in ``folder`` and with some variables set. `close` ends it."""

    def __init__(
        self, folder: Path, environment: Mapping[str, str], *, preload: bool = False
    ) -> None:
        super().__init__(kernel_name="python3")
        self._clients: list[Any] = []
        self._dismissed = False
        self._sockets = tempfile.TemporaryDirectory()
        address = Path(self._sockets.name, "k")
        # Another program can take a TCP port between our choosing it and the kernel's opening it.
        if os.name == "posix" and len(bytes(address)) <= LONGEST_SOCKET_PATH:
            self.transport, self.ip = "ipc", str(address)
        arguments = QUIET + [f"--IPKernelApp.code_to_run={PRELOAD}"] * preload
        variables = BRIEF_SPIN | os.environ | dict(environment)
        run_sync(self.start_kernel)(cwd=str(folder), env=variables, extra_arguments=arguments)

    def client(self, **options: Any) -> Any:
        # papermill does not close its client of a kernel that it was lent.
        self._clients.append(super().client(**options))
        return self._clients[-1]

    def dismiss(self) -> None:
        """Ask it to end, without waiting. It frees its memory while the next one runs."""
        self._stop_clients()
        run_sync(self.request_shutdown)()
        self._dismissed = True

    def close(self) -> None:
        run_sync(_cancel_other_tasks)()
        self._stop_clients()
        if self._dismissed:
            # Its address may be another program's by now, and a second request can block for ever.
            run_sync(self.finish_shutdown)()
            run_sync(self.cleanup_resources)()
        elif not self.context.closed:  # as it is once papermill has given up on the kernel
            run_sync(self.shutdown_kernel)(now=not self._clients)
        self._sockets.cleanup()

    def _stop_clients(self) -> None:
        # While the kernel is alive: afterwards each would first wait for a heartbeat.
        for client in self._clients:
            client.stop_channels()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()


async def _cancel_other_tasks() -> None:
    """After a time-out or Ctrl-C papermill's are still listening, and would fail noisily."""
    others = asyncio.all_tasks() - {asyncio.current_task()}
    for task in others:
        task.cancel()
    await asyncio.gather(*others, return_exceptions=True)


def one_ahead(
    lessons: Sequence[Path], environment: Mapping[str, str]
) -> Generator[Kernel, None, None]:
    """A kernel for each lesson, each handed out once the next one has been started."""
    with ExitStack() as started:
        ready = None
        for lesson in lessons:
            kernel = started.enter_context(Kernel(lesson.parent, environment, preload=bool(ready)))
            if ready:
                yield ready
                ready.dismiss()
            ready = kernel
        if ready:
            yield ready
