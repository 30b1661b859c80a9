"""Ctrl-C is heard during a long prediction, and not only after it."""

import signal
from contextlib import contextmanager

import pytest

import deepnlp

WORDS = ["the", "old", "man", "saw", "Maria", "and"]


@contextmanager
def interrupted():
    """Presses Ctrl-C in a native call that has already stopped for signals three times."""
    places = []

    def handle(_, frame):
        places.append((frame.f_code, frame.f_lasti))
        if places[-4:] == places[-1:] * 4:
            signal.setitimer(signal.ITIMER_REAL, 0)
            raise KeyboardInterrupt

    earlier = signal.signal(signal.SIGALRM, handle)
    signal.setitimer(signal.ITIMER_REAL, 0.04, 0.04)
    try:
        with pytest.raises(KeyboardInterrupt):
            yield
    finally:
        signal.setitimer(signal.ITIMER_REAL, 0)
        signal.signal(signal.SIGALRM, earlier)


@pytest.mark.parametrize("threads", [1, 2])
@pytest.mark.parametrize("layer", ["roles", "trees"])
def test_annotating_one_long_sentence_after_short_ones(layer, threads):
    english = deepnlp.english()
    english.n_threads = threads
    before = english.annotate([WORDS])
    with interrupted():
        english.annotate([WORDS] * 63 + [WORDS * 50_000], layers=layer)
    assert english.annotate([WORDS]) == before


def test_other_models_on_one_long_text():
    tags = [str(number) for number in range(600)]
    tagger = deepnlp.Tagger(dim=2, hidden=2, epochs=1).fit([["a"]] * 600, [[tag] for tag in tags])
    with interrupted():
        tagger.annotate([WORDS * 10_000])
    parser = deepnlp.english().parser
    with interrupted():
        parser.predict([WORDS * 50_000])
    language_model = deepnlp.LanguageModel(hidden=1024, epochs=1).fit([WORDS])
    with interrupted():
        language_model.score([WORDS * 200_000])
