from __future__ import annotations

import copy
import hashlib
import os
import uuid
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import as_completed
from pathlib import Path
from typing import Any

from deepnlp._errors import DeepNLPError, InputError, file_error
from deepnlp._estimator import Path as AnyPath
from deepnlp._estimator import encode_path
from deepnlp.distributed._workers import open_workers
from deepnlp.io._files import compression_of, files_below

Work = Callable[[Any, str], Iterable[str]]

_JOB_FILE = ".deepnlp-job"
_UNFINISHED = ".unfinished-"


def _named_sources(files: Iterable[AnyPath], folder: Path) -> Iterator[tuple[Path, Path]]:
    for given in files:
        source = Path(os.fsdecode(encode_path(given))).absolute()
        if not source.exists():
            raise file_error("read", os.fspath(given), FileNotFoundError("there is no such file"))
        if folder.resolve().is_relative_to(source.resolve()):
            raise InputError(f"all of {given} is read as data; put the output outside it")
        for path in files_below(source) if source.is_dir() else [source]:
            name = path.relative_to(source.parent)
            yield path, name.with_suffix("") if compression_of(name) else name


def _plan(files: Iterable[AnyPath], folder: Path, suffix: str) -> dict[Path, Path]:
    """For each output, its source."""
    plan: dict[Path, Path] = {}
    for source, name in _named_sources(files, folder):
        target = folder / f"{name}{suffix}"
        if target in plan:
            raise InputError(f"{plan[target]} and {source} would both be written to {target}")
        plan[target] = source
    sources = {source.resolve() for source in plan.values()}
    for target in plan:
        if target.resolve() in sources:
            raise InputError(f"the output would overwrite {target}; give it a folder of its own")
    return plan


def _claim(folder: Path, job: str, targets: Iterable[Path]) -> None:
    """Or a rerun could take another job's files for finished ones."""
    mark = folder / _JOB_FILE
    if mark.exists() and mark.read_text() == job:
        return
    if mark.exists() or any(target.exists() for target in targets):
        raise InputError(f"{folder} holds the output of another model or options; use a new folder")
    folder.mkdir(parents=True, exist_ok=True)
    mark.write_text(job)


def _is_finished(source: Path, target: Path) -> bool:
    return target.exists() and target.stat().st_mtime >= source.stat().st_mtime


def _write(shared: tuple[Work, Any], source: Path, target: Path) -> None:
    if _is_finished(source, target):
        return  # Dask runs a task again if its worker dies before the result is fetched.
    work, model = shared
    unfinished = target.with_name(f"{_UNFINISHED}{uuid.uuid4().hex}")
    try:
        target.parent.mkdir(parents=True, exist_ok=True)
        with unfinished.open("w", encoding="utf-8") as stream:
            stream.writelines(work(model, str(source)))
        unfinished.replace(target)
    except OSError as error:
        if isinstance(error, DeepNLPError):
            raise
        raise file_error("write", str(target), error) from error
    finally:
        unfinished.unlink(missing_ok=True)


def run_job(
    work: Work,
    model: Any,
    files: Iterable[AnyPath],
    folder: AnyPath,
    suffix: str,
    cluster: Any,
    options: str = "",
) -> tuple[list[Path], int]:
    """Returns the outputs, and how many of them were there already."""
    root = Path(os.fsdecode(encode_path(folder))).absolute()
    plan = _plan([files] if isinstance(files, str | os.PathLike) else files, root, suffix)
    try:
        _claim(root, hashlib.sha256(model.to_bytes() + options.encode()).hexdigest(), plan)
    except OSError as error:
        raise file_error("write", os.fspath(folder), error) from error
    waiting = [
        (source, target) for target, source in plan.items() if not _is_finished(source, target)
    ]
    waiting.sort(key=lambda pair: -pair[0].stat().st_size)  # No worker ends on a long one.
    if cluster is not None and model.n_threads is None:
        model = copy.copy(model)
        model.n_threads = 1
    with open_workers(cluster if waiting else None, (work, model)) as workers:
        for future in as_completed([workers.submit(_write, *pair) for pair in waiting]):
            future.result()
    for left_by_the_killed in root.rglob(f"{_UNFINISHED}*"):
        left_by_the_killed.unlink(missing_ok=True)
    return list(plan), len(plan) - len(waiting)


def map_files(
    work: Work,
    model: Any,
    files: Iterable[AnyPath],
    folder: AnyPath,
    *,
    suffix: str = ".out",
    cluster: Any = None,
) -> list[Path]:
    """Writes the strings of ``work(model, path)`` to a file in ``folder``, for each of the files.

    Returns the outputs in the order of their sources. A folder stands for the files below it. An
    output appears only once it is whole, and one that is newer than its source is not made again.

    Parameters
    ----------
    suffix
        Is added to a source's name, less any ending such as .gz.
    cluster
        A Dask scheduler's address, a ``Client``, or a number of local workers to start. The workers
        must see the same files. By default the work is done in this process.
    """
    return run_job(work, model, files, folder, suffix, cluster)[0]
