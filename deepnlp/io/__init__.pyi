from ._arpa import read_arpa as read_arpa, write_arpa as write_arpa
from ._conll import read_conll as read_conll, write_conll as write_conll
from ._conllu import read_conllu as read_conllu, write_conllu as write_conllu
from ._corpus import Corpus as Corpus
from ._labeled import read_labeled as read_labeled, stream_labeled as stream_labeled
from ._nbest import read_nbest as read_nbest
from ._pairs import read_pairs as read_pairs
from ._relations import read_relations as read_relations
from ._roles import read_roles as read_roles, write_roles as write_roles
from ._senses import read_senses as read_senses
from ._spans import read_spans as read_spans, write_spans as write_spans
from ._trees import read_trees as read_trees
from ._triples import read_triples as read_triples
from ._vectors import read_vectors as read_vectors, write_vectors as write_vectors
from ._word_lists import read_clusters as read_clusters
from ._word_tests import read_analogies as read_analogies, read_word_pairs as read_word_pairs
