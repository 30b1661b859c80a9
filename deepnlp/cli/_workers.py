"""Shares a stream's work among processes, for work that would otherwise queue for the GIL."""

from __future__ import annotations

import multiprocessing
import os
import signal
import threading
from collections import deque
from collections.abc import Callable, Iterable
from concurrent.futures import Future, ProcessPoolExecutor, ThreadPoolExecutor
from concurrent.futures.process import BrokenProcessPool
from typing import Any, TypeVar

import click

Item = TypeVar("Item")
Result = TypeVar("Result")

_work: Callable[[Any], Any]


def _start_worker(work: Callable[[Any], Any]) -> None:
    """A closed pipe ends the parent with no chance to stop its workers, so they watch for that."""
    global _work
    _work = work
    signal.signal(signal.SIGINT, signal.SIG_IGN)

    def follow_parent() -> None:
        if parent := multiprocessing.parent_process():
            parent.join()
        os._exit(0)

    threading.Thread(target=follow_parent, daemon=True).start()


def _do(item: Any) -> Any:
    return _work(item)


def map_in_order(
    work: Callable[[Item], Result],
    items: Iterable[Item],
    consume: Callable[[Result], None],
    processes: int,
) -> None:
    """Calls ``consume(work(item))`` in order, each as soon as it can, until one raises."""
    if processes == 1:
        for item in items:
            consume(work(item))
        return

    def consume_after(earlier: Future[None] | None, result: Future[Result]) -> None:
        if earlier is not None:
            earlier.result()
        try:
            consume(result.result())
        except BrokenProcessPool:
            raise click.ClickException("a worker was killed, perhaps for lack of memory") from None

    context = multiprocessing.get_context("fork")
    waiting: deque[Future[None]] = deque()
    with (
        ProcessPoolExecutor(processes, context, _start_worker, (work,)) as workers,
        ThreadPoolExecutor(1) as consumer,
    ):
        for item in items:
            earlier = waiting[-1] if waiting else None
            waiting.append(consumer.submit(consume_after, earlier, workers.submit(_do, item)))
            while waiting and (waiting[0].done() or len(waiting) > 4 * processes):
                waiting.popleft().result()
        for future in waiting:
            future.result()
