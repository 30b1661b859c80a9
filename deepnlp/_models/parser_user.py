from __future__ import annotations

from deepnlp import _core
from deepnlp._base.estimator import Native, Path
from deepnlp._models.annotation.english import english
from deepnlp._models.parsing.parser import Parser
from deepnlp._models.parts import MetaEstimator, load_part
from deepnlp._models.words.word_estimator import WordEstimator


class ParserUser(MetaEstimator[Native], WordEstimator[Native]):
    """The base of the models that parse the texts that they are given."""

    parser: Parser | Path | None = None

    def _read_parser(self, needs_one: bool = False) -> _core.Parser | None:
        """Where one is needed, English is the default."""
        if self.parser is None and not needs_one:
            return None
        given = english().parser if self.parser is None else self.parser
        parser: _core.Parser = load_part(given, Parser)
        return parser
