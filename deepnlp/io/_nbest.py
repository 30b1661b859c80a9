from __future__ import annotations

import math
from itertools import chain

from deepnlp._base.errors import InputError
from deepnlp._base.public import public
from deepnlp._data.hypothesis import Hypothesis
from deepnlp.io._columns import unquoted
from deepnlp.io._files import Source, name_of, read_lines


def _parse(line: str) -> tuple[str, Hypothesis]:
    fields = line.split("|||")
    if len(fields) >= 3:
        key, text, score = fields[0], fields[1], fields[min(3, len(fields) - 1)]
    else:
        key, text, score = map(unquoted, line.rstrip(" \t").split("\t"))
    if not math.isfinite(float(score)):
        raise ValueError
    return key.strip(), Hypothesis(text.strip(" \t"), float(score))


@public("deepnlp.io")
def read_nbest(source: Source, *, encoding: str = "utf-8") -> dict[str, list[Hypothesis]]:
    """Reads each input's hypotheses by its id, in the order in which the ids first come.

    A line has an id, a sentence and its score, with tabs or ``|||`` between them. Moses's lists,
    which have features before the score, are read too.

    >>> from io import StringIO
    >>> read_nbest(StringIO("0 ||| a cat ||| LM0= -3 ||| -1.5\\n0 ||| a cap ||| LM0= -5 ||| -2"))
    {'0': [Hypothesis(text='a cat', score=-1.5), Hypothesis(text='a cap', score=-2.0)]}
    """
    expected = "expected an id, a sentence and a finite score, with tabs or ||| between them"
    lists: dict[str, list[Hypothesis]] = {}
    for number, line in enumerate(chain.from_iterable(read_lines(source, encoding)), start=1):
        if not line.strip(" \t"):
            continue
        try:
            key, hypothesis = _parse(line)
        except ValueError:
            raise InputError(f"{name_of(source)}, line {number}: {expected}") from None
        lists.setdefault(key, []).append(hypothesis)
    if not lists:
        raise InputError(f"{name_of(source)} is empty; {expected}")
    return lists
