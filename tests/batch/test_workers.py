import multiprocessing
import os
import signal
import struct
import time
from multiprocessing.connection import Connection

import pytest

from rxvigil import RxvigilError
from rxvigil.batch.workers import TASKS_AHEAD, WorkerDiedError, available_cores, map_in_workers


def slow_first(number):
    time.sleep(0.2 * (number == 0))
    return b"x" * 200_000 * (number % 2)


def killed(number):
    if number == 5:
        os.kill(os.getpid(), signal.SIGKILL)


def killed_halfway_through_its_reply(number):
    def send(pipe, reply):
        os.write(pipe.fileno(), struct.pack("!i", 1000) + b"half")
        killed(number)

    if number == 5:
        Connection.send = send


def refusing(number):
    raise RxvigilError("No.")


def test_replies_come_in_order_and_tasks_are_not_read_far_ahead():
    tasks = iter(range(100))
    replies = map_in_workers(slow_first, tasks, 2)
    assert next(replies) == (0, b"")
    assert (skipped := next(tasks)) <= 2 * TASKS_AHEAD
    assert [task for task, _ in replies] == [task for task in range(1, 100) if task != skipped]


@pytest.mark.parametrize("work", [killed, killed_halfway_through_its_reply])
def test_a_dead_worker_is_an_error_that_stops_the_others(work):
    with pytest.raises(WorkerDiedError) as caught:
        list(map_in_workers(work, range(50), 2))
    assert (caught.value.task, multiprocessing.active_children()) == (5, [])


def test_a_workers_refusal_reaches_the_user():
    with pytest.raises(RxvigilError, match=r"No\."):
        list(map_in_workers(refusing, range(3), 2))


def test_a_containers_quota_limits_the_cores(tmp_path, monkeypatch):
    monkeypatch.setattr(os, "sched_getaffinity", lambda _: range(64), raising=False)
    for quota, cores in (("max 100000", 64), ("150000 100000", 2)):
        (tmp_path / "cpu.max").write_text(quota)
        assert available_cores(tmp_path) == cores
