from ._arpa import read_arpa, write_arpa
from ._conll import read_conll, write_conll
from ._corpus import Corpus
from ._labeled import read_labeled, stream_labeled
from ._nbest import read_nbest
from ._pairs import read_pairs
from ._relations import read_relations
from ._roles import read_roles, write_roles
from ._senses import read_senses
from ._spans import read_spans, write_spans
from ._trees import read_trees
from ._triples import read_triples
from ._vectors import read_vectors, write_vectors
from ._word_lists import read_clusters
from ._word_tests import read_analogies, read_word_pairs

__all__ = [
    "Corpus",
    "read_analogies",
    "read_arpa",
    "read_clusters",
    "read_conll",
    "read_labeled",
    "read_nbest",
    "read_pairs",
    "read_relations",
    "read_roles",
    "read_senses",
    "read_spans",
    "read_trees",
    "read_triples",
    "read_vectors",
    "read_word_pairs",
    "stream_labeled",
    "write_arpa",
    "write_conll",
    "write_roles",
    "write_spans",
    "write_vectors",
]
