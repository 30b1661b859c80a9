"""A very small WordNet in the real format, and sentences that use its senses."""

import atexit
import random
import shutil
import tempfile
from pathlib import Path

# A name, a topic's number, the words, and a hypernym. A word's senses are in this order.
NOUNS = [
    ("entity", 3, ["entity"], None),
    ("animal", 5, ["animal"], "entity"),
    ("tool", 6, ["tool"], "entity"),
    *((name, 5, [name], "animal") for name in ("cat", "fly", "fox", "mouse", "sea_cow", "bat")),
    *((name, 6, [name], "tool") for name in ("axe", "saw", "key", "awl")),
    ("club", 6, ["club", "bat"], "tool"),
    ("pointer", 6, ["pointer", "mouse"], "tool"),
]
VERBS = [(name, 30, [name], None) for name in ("feed", "chase", "repair")]
EXAMPLES = {"club": '"a wooden bat"', "bat": '"a furry bat"'}
IRREGULAR = {"noun": "mice mouse\n", "verb": "fed feed\n"}


def write_wordnet(folder):
    for name, letter, synsets in [
        ("noun", "n", NOUNS),
        ("verb", "v", VERBS),
        ("adj", "a", []),
        ("adv", "r", []),
    ]:
        width = 100  # Of a line, so that a synset's offset is known before it is written.
        offsets = {synset[0]: f"{width * line:08}" for line, synset in enumerate(synsets, start=1)}
        data, index = ["  1 A licence."], {}
        for synset, topic, words, parent in synsets:
            example = EXAMPLES.get(synset, "b")
            members = " ".join(f"{word} 0" for word in words)
            pointers = f"001 @ {offsets[parent]} n 0000" if parent else "000"
            start = f"{offsets[synset]} {topic:02} {letter} 0{len(words)}"
            data.append(f"{start} {members} {pointers} | a; {example}")
            for word in words:
                index.setdefault(word, []).append(offsets[synset])
        entries = [
            f"{w} {letter} {len(at)} 0 {len(at)} 0 {' '.join(at)}\n" for w, at in index.items()
        ]
        (folder / f"data.{name}").write_text("".join(f"{line:{width - 1}}\n" for line in data))
        (folder / f"index.{name}").write_text("".join(entries))
        (folder / f"{name}.exc").write_text(IRREGULAR.get(name, ""))
    return folder


SMALL_WORDNET = write_wordnet(Path(tempfile.mkdtemp()))
atexit.register(shutil.rmtree, SMALL_WORDNET)

TOPIC_AFTER = {"feed": "05", "chase": "05", "repair": "06"}
SUBJECTS = {"feed": "cat", "chase": "fox", "repair": "awl"}


def sense_sentences(count, seed):
    """Such as "the fox will chase the bat". The verb gives the object's sense."""
    rng = random.Random(seed)
    X, y = [], []
    for _ in range(count):
        verb, noun = rng.choice(list(TOPIC_AFTER)), rng.choice(["bat", "mouse"])
        X.append(["the", SUBJECTS[verb], "will", verb, "the", noun])
        y.append([*5 * [None], f"{noun}%1:{TOPIC_AFTER[verb]}:00::"])
    return X, y


def with_tags(X):
    tags = ["DET", "NOUN", "VERB", "VERB", "DET", "NOUN"]
    return [[(word, "", tag) for word, tag in zip(words, tags, strict=True)] for words in X]
