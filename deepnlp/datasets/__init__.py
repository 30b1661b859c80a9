"""The public data sets of the benchmarks, by name. None comes with the package.

A set's files are looked for in the folder that ``DEEPNLP_DATA`` names. Failing that, a set whose
terms allow it is downloaded from its origin, checked, and kept in ``DEEPNLP_CACHE``, or else in the
user's cache folder.
"""

from __future__ import annotations

import os
from pathlib import Path
from typing import Any

from deepnlp._base.errors import FileError, InputError, MissingFileError
from deepnlp.datasets._catalog import DATA_SETS, ORIGINS, DataSet

__all__ = ["describe", "load", "names", "paths"]


def names() -> list[str]:
    """
    >>> names()[:3]
    ['ud-ewt', 'uner-ewt', 'ewt-trees']
    """
    return list(DATA_SETS)


def _look_up(name: str) -> DataSet:
    if not isinstance(name, str) or name not in DATA_SETS:
        raise InputError(f"there is no data set {name!r}; there are {', '.join(DATA_SETS)}")
    return DATA_SETS[name]


def describe(name: str) -> str:
    """What a set is, who made it, its terms, and its splits' files."""
    data = _look_up(name)
    lines = [f"{name}: {data.about}", f"By {data.credit}. Terms: {data.terms}."]
    for split, files in data.splits.items():
        note = " (can be downloaded)" if ORIGINS.keys() >= set(files) else ""
        lines.append(f"{split}: {', '.join(files)}{note}")
    return "\n".join(lines)


def _download(file: str) -> Path:
    import pooch

    url, digest = ORIGINS[file]
    target = Path(os.environ.get("DEEPNLP_CACHE") or pooch.os_cache("deepnlp"), file)
    try:
        return Path(pooch.retrieve(url, f"sha256:{digest}", target.name, target.parent))
    except OSError as error:
        raise FileError(f"cannot download {url}: {error}") from error
    except ValueError as error:
        raise FileError(f"the download of {url} does not match its checksum") from error


def _find(name: str, file: str) -> Path:
    folder = os.environ.get("DEEPNLP_DATA")
    if folder and Path(folder, file).exists():
        return Path(folder, file)
    if file in ORIGINS:
        return _download(file)
    where = f"in {folder}" if folder else "in a folder, and name that in DEEPNLP_DATA"
    raise MissingFileError(f"{name} cannot be downloaded; get it, and put it as {file} {where}")


def paths(name: str, split: str | None = None) -> list[Path]:
    """The files of a split, by default of the first, downloading any that it must."""
    splits = _look_up(name).splits
    chosen = next(iter(splits)) if split is None else split
    if not isinstance(chosen, str) or chosen not in splits:
        raise InputError(f"{name} has no split {split!r}; it has {', '.join(splits)}")
    return [_find(name, file) for file in splits[chosen]]


def load(name: str, split: str | None = None, **options: Any) -> Any:
    """A split as its reader gives it, such as ``(sentences, tags)``. ``options`` go to the reader.

    The split is by default the first, which is "train" if there is one.
    """
    data, files = _look_up(name), paths(name, split)
    if data.cuts_splits:
        options["split"] = split or "train"
    return data.read(*files, **options)
