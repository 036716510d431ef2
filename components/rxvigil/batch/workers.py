"""An ordered map over worker processes, which ends when any of them dies and takes them with it when it is killed.

The standard library's pools share one result pipe, and wait for ever if a worker is killed halfway through a reply.
Here each worker has a pipe of its own, which its death closes.
"""

import gc
import multiprocessing
import os
import signal
import threading
from collections.abc import Callable, Iterable, Iterator
from contextlib import suppress
from multiprocessing.connection import Connection, wait
from pathlib import Path
from typing import Any, TypeVar

from rxvigil.errors import RxvigilError

TASKS_AHEAD = 8  # for each worker: how far the others may run past a slow task
CPU_QUOTAS = (["cpu.max"], ["cpu/cpu.cfs_quota_us", "cpu/cpu.cfs_period_us"])  # cgroup versions 2 and 1

Task = TypeVar("Task")
Reply = TypeVar("Reply")


class WorkerDiedError(RxvigilError):
    def __init__(self, task: Any) -> None:
        super().__init__("A worker died.")
        self.task = task


def available_cores(cgroup: Path = Path("/sys/fs/cgroup")) -> int:
    """The cores that this process may use, which in a container can be far fewer than it sees."""
    cores = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1
    for names in CPU_QUOTAS:
        with suppress(OSError, ValueError):  # no such file, or "max"
            quota, period = (int(word) for name in names for word in (cgroup / name).read_text().split())
            if quota > 0:
                return min(cores, -(-quota // period))
    return cores


def _leave_with_parent() -> None:
    if parent := multiprocessing.parent_process():
        parent.join()
        os._exit(1)


def _serve(work: Callable[[Any], Any], pipe: Connection) -> None:
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # the parent answers Ctrl-C
    signal.signal(signal.SIGTERM, signal.SIG_DFL)
    gc.freeze()  # collecting what was inherited would copy its pages, and take time
    threading.Thread(target=_leave_with_parent, daemon=True).start()
    with suppress(EOFError, ConnectionError):
        while True:
            task = pipe.recv()
            try:
                reply = work(task)
            except RxvigilError as error:
                reply = error
            pipe.send(reply)


def map_in_workers(work: Callable[[Task], Reply], tasks: Iterable[Task], jobs: int) -> Iterator[tuple[Task, Reply]]:
    workers = {}
    try:
        for _ in range(jobs):
            ours, theirs = multiprocessing.Pipe()
            worker = multiprocessing.Process(target=_serve, args=(work, theirs), daemon=True)
            worker.start()
            workers[ours] = worker
            theirs.close()
        yield from _deal(list(workers), tasks)
    finally:
        for pipe, worker in workers.items():
            worker.kill()
            worker.join()
            pipe.close()


def _deal(idle: list[Any], tasks: Iterable[Task]) -> Iterator[tuple[Task, Any]]:
    """Only an idle worker is sent a task, so that neither end can block on a full pipe while the other does."""
    numbered, ahead, due = enumerate(tasks), TASKS_AHEAD * len(idle), 0
    busy: dict[Any, tuple[int, Task]] = {}
    done: dict[int, tuple[Task, Any]] = {}
    while True:
        while idle and len(busy) + len(done) < ahead and (item := next(numbered, None)):
            busy[pipe := idle.pop()] = item
            with suppress(ConnectionError):  # a dead worker shows below
                pipe.send(item[1])
        if due in done:
            yield done.pop(due)
            due += 1
            timeout = 0
        elif busy:
            timeout = None
        else:
            return
        ready: list[Any] = wait(list(busy), timeout)
        for pipe in ready:
            number, task = busy.pop(pipe)
            try:
                reply = pipe.recv()
            except (EOFError, OSError):
                raise WorkerDiedError(task) from None
            if isinstance(reply, RxvigilError):
                raise reply
            done[number] = task, reply
            idle.append(pipe)
