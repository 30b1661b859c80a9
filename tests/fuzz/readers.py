"""Any bytes are read, or refused with a DeepNLPError. The first byte chooses the reader."""

import sys
import warnings
from io import BytesIO, StringIO
from pathlib import Path

import atheris

with atheris.instrument_imports(include=["deepnlp"]):
    import deepnlp
    from deepnlp import io

    READERS = [getattr(io, name) for name in sorted(io.__all__) if name.startswith("read_")]

SAMPLE = Path(__file__).parents[2] / "examples" / "data"
SEEDS = {
    "analogies": [": capitals\nOslo Norway Rome Italy\n"],
    "arpa": [
        "\\data\\\nngram 1=3\nngram 2=1\n\n\\1-grams:\n-1 <s> -0.5\n-1 </s>\n-1 a -0.2\n\n"
        "\\2-grams:\n-0.3 <s> a\n\n\\end\\\n"
    ],
    "clusters": ["0110\tcat\t7\n0111\tdog\t5\n"],
    "conll": [
        "trips-test.conll",
        "# text = a\n1-2\tab\t_\t_\t_\t_\t_\t_\t_\t_\n1\ta\ta\tX\tX\t_\t0\tr\t_\t_\n",
    ],
    "labeled": ["messages.csv", "__label__a b c\n", '{"text": "a", "label": ["b"]}\n'],
    "nbest": ["trips.nbest"],
    "pairs": ["pairs.csv"],
    "relations": ["relations.txt"],
    "roles": ["roles.conll"],
    "senses": ['<sentence><instance id="a" lemma="b" pos="NOUN">b</instance></sentence>'],
    "spans": [
        "trips.jsonl",
        '[{"data": {"text": "a b"}, "annotations": [{"result": [{"type": "labels", '
        '"from_name": "l", "value": {"start": 0, "end": 1, "labels": ["X"]}}]}]}]',
    ],
    "trees": ["trips.trees"],
    "triples": ["family.tsv"],
    "vectors": ["2 2\na 1 0.5\nb -2 4e0\n", "1 1\na \0\0\0?\n"],
    "word_pairs": ["cat\tdog\t7.5\ncar\tbus\t6\n"],
}


def write_seeds(folder):
    for number, reader in enumerate(READERS):
        for index, seed in enumerate(SEEDS[reader.__name__.removeprefix("read_")]):
            is_file = len(seed) < 20 and seed[-1] != "\n"
            lines = ((SAMPLE / seed).read_text() if is_file else seed).splitlines(keepends=True)
            Path(folder, f"{number}-{index}").write_bytes(
                bytes([number]) + "".join(lines[:12]).encode()
            )


def read(data):
    reader = READERS[data[0] % len(READERS) if data else 0]
    others = [StringIO("a b%1")] if reader is io.read_senses else []
    try:
        found = reader(BytesIO(data[1:]), *others)
    except deepnlp.DeepNLPError:
        return
    if reader is io.read_trees:
        assert all(deepnlp.Tree.fromstring(str(tree)).leaves() == tree.leaves() for tree in found)
    if reader is io.read_arpa:
        found.log_probabilities(["a b a"])


if __name__ == "__main__":
    warnings.simplefilter("ignore", deepnlp.DataWarning)
    write_seeds(sys.argv[1])
    atheris.Setup(sys.argv, read)
    atheris.Fuzz()
