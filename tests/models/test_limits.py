"""Input past a limit in docs/limits.md is refused within a small budget of memory and time."""

import pytest

SCRIPT = """
import resource, sys
import numpy as np
from deepnlp import *

def many(count):
    return list(map(str, range(count)))

resource.setrlimit(resource.RLIMIT_DATA, (1 << 30, 1 << 30))
resource.setrlimit(resource.RLIMIT_CPU, (60, 60))
for call in sys.argv[1:]:
    try:
        eval(call)
        print("accepted")
    except (InputError, MemoryError) as error:
        print(type(error).__name__, error)
"""
CALLS = {
    "Tagger().fit([many(4097)], [many(4097)])": "4096",
    "Tagger().fit([many(1024)], [['B-' + name for name in many(1024)]])": "1023",
    "Tagger().fit([[('a', *many(65))]], [['X']])": "64",
    "MultiTaskTagger().fit({name: ([['a']], [['X']]) for name in many(257)})": "256",
    "Annotator().fit({'names': ([many(1024)], [['B-' + name for name in many(1024)]])})": "1023",
    "Annotator().fit([ConlluSentence.from_rows([(1, 'a', 'a', 'X', tag)]) "
    "for tag in many(2**16 + 1)])": "65536",
    "Annotator(dim=2, recurrent=2, epochs=1)"
    ".fit([ConlluSentence.from_rows([(1, 'a', *4 * '_', 0)])])"
    ".partial_fit({'names': ([3000 * ['a']], [['B-X', *2999 * ['I-X']]])})": "accepted",
    "Tagger(gazetteers=33 * [{'a'}]).fit([['a']], [['X']])": "32",
    "Tagger(gazetteers=[{65 * 'a '}]).fit([['a']], [['X']])": "64",
    "TextClassifier().fit((2**20 + 1) * ['a'], many(2**20 + 1))": "1048576",
    "MLPClassifier().fit(np.ones((2**16 + 1, 1)), many(2**16 + 1))": "65536",
    "ParaphraseDetector().fit([(10**5 * 'a ', 10**5 * 'b '), ('a', 'b')], [0, 1])": "1000",
    "RecursiveAutoencoder().fit([10**6 * 'a ', 'b'], [0, 1])": "250000",
    "RecursiveAutoencoder().fit(['a', 'b'], [0, 1]).predict([250_001 * 'a '])": "250000",
    "RecursiveAutoencoder().fit(['a', 'b'], [0, 1]).predict([many(10**5)])": "accepted",
    "RelationClassifier(taggers=17 * [Tagger().fit([['a']], [['X']])])"
    ".fit(['<e1>a</e1> <e2>b</e2>'], [0])": "16",
    "SceneParser().fit([Scene(np.ones((10**5, 1)), [])], [10**5 * ['a']])": "2000",
    "AcousticModel().fit([np.ones((10**5, 1))], [many(4097)])": "4096",
    "AcousticModel().fit([np.ones((10**6, 1))], [10**4 * ['a']])": "too long to align",
    "NgramModel(order=11).fit(['a'])": "10",
    "InterpolatedModel(models=65 * [NgramModel().fit(['a'])]).fit(['a'])": "64",
    "Tagger(n_threads=1025).fit([['a']], [['X']])": "1024",
    "KnowledgeEmbedding(energy='matching-bilinear', dim=4096).fit([[*'abc']])": "2147483647",
    "KnowledgeEmbedding(energy='matching-bilinear', dim=1000).fit([[*'abc']])": "MemoryError",
}


@pytest.fixture(scope="module")
def outcomes(run_python):
    result = run_python(SCRIPT, *CALLS, OMP_NUM_THREADS="1")
    return dict(zip(CALLS, result.stdout.splitlines(), strict=False)), result.stderr


@pytest.mark.parametrize("call", CALLS)
@pytest.mark.xdist_group("limits")
def test_it_is_refused_and_the_limit_is_named(outcomes, call):
    found, errors = outcomes
    assert CALLS[call] in found.get(call, ""), errors
