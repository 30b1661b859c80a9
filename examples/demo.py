"""Annotates English, and then trains and times a tagger of its own. ``make demo`` runs this."""

import time
from pathlib import Path

import deepnlp
from deepnlp import io

DATA = Path(__file__).parent / "data"
ENGLISH = "Maria flew to Lisbon on Monday because she wanted to see her sister."
TEXT = (
    "I need a train from Ljubljana to Zagreb next Friday. Is there a flight to Sao Paulo tonight?"
)


def main() -> None:
    print(f"The English pipeline needs no training:\n\n{deepnlp.annotate(ENGLISH)}\n")
    print("For labels of your own, train a model.")
    sentences, tags = io.read_conll(DATA / "trips-train.conll")
    test_sentences, test_tags = io.read_conll(DATA / "trips-test.conll")

    started = time.perf_counter()
    tagger = deepnlp.Tagger().fit(sentences, tags)
    print(f"Trained on {len(sentences)} sentences in {time.perf_counter() - started:.2f} s.")
    score = tagger.score(test_sentences, test_tags)
    print(f"Span F1 on {len(test_sentences)} other sentences: {score:.2f}\n")

    for sentence in tagger.annotate(TEXT).sentences:
        print(sentence.text)
        for span in sentence.spans:
            print(f"  {span.label:5} {span.text:12} confidence {span.confidence:.2f}")

    many = test_sentences * 2000
    started = time.perf_counter()
    tagger.set_params(n_threads=1).predict(many)
    rate = sum(map(len, many)) / (time.perf_counter() - started)
    print(f"\nTagged {rate / 1e6:.1f} million tokens a second on one thread.")
    print("These sentences repeat, so new text is slower; docs/benchmarks.md measures that.")


if __name__ == "__main__":
    main()
