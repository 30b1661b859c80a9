"""Gazetteers and clusters."""

import pytest

import deepnlp
from deepnlp import InputError, Tagger, io
from tests.support.commands import run
from tests.support.oracles import saved_keys, saved_tensors

BLIND = {"shape": "none", "suffixes": 0, "prefixes": 0, "window": 1, "likelihood": "word"}


def as_columns(words, **lists):
    """A tagger that is given these columns by hand must be the same model."""
    tags = [[str(at % 3) for at in range(len(words))]]
    return Tagger(epochs=2, **lists).fit([words], tags).history_


def test_the_earliest_and_then_longest_name_of_each_list_is_marked_whatever_its_case():
    lists = [["New York", "new york city", "York", "city hall", "St. Ives"], {"YORK city"}]
    words = ["New", "York", "City", "hall", "york", "St.", "Ives", "new"]
    columns = list(zip(words, "BIEOSBEO", "OBEOOOOO", strict=True))
    assert as_columns(words, gazetteers=lists) == as_columns(columns)


def test_a_cluster_is_looked_up_as_written_and_then_folded():
    clusters = {"Bill": 7, "bill": 12, "Ada": 7}
    words = ["Bill", "bill", "BILL", "ada", "else"]
    columns = list(zip(words, ["7", "12", "12", "7", ""], strict=True))
    assert as_columns(words, clusters=clusters) == as_columns(columns)


def test_paths_give_their_prefixes():
    tagger = Tagger(clusters={"a": "01" * 11}, epochs=1, **BLIND).fit([["a", "a"]], [["X", "X"]])
    keys = saved_keys(saved_tensors(tagger), "embeddings.keys")
    assert [len(key) - 1 for key in keys if 0 < key[0] < 0x80] == [4, 6, 10, 20]


def test_they_tag_unseen_words_and_stay_in_the_model(write):
    towns, people = [f"t{letter}" for letter in "abcdefgh"], [f"p{letter}" for letter in "abcdefgh"]
    train = [[*towns[:5], *people[:5], "and", "so", "on"]], [[*"TTTTTPPPPPOOO"]]
    lists = {"gazetteers": [write("\n".join(towns))], "clusters": dict.fromkeys(people, "3")}
    loaded = deepnlp.load(Tagger(**lists, **BLIND).fit(*train).to_bytes()).partial_fit(*train)
    X = [[], [towns[7], people[7], "other"] * 200]
    assert loaded.predict(X) == [[], [*"TPO"] * 200]
    assert [token.tag for token in loaded.annotate("Th ph").tokens] == ["T", "P"]


def test_they_follow_the_users_own_columns():
    X, y = [[("a", "NN"), ("b", "VB")]], [["X", "Y"]]
    tagger = Tagger(gazetteers=[["a"]], clusters={"b": "1"}).fit(X, y)
    assert tagger.predict(X) == y
    with pytest.raises(InputError, match="have 1 feature columns after the word, but these have 0"):
        tagger.predict([["a"]])


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"gazetteers": [[]]}, "gazetteer 1 is empty"),
        ({"gazetteers": [["a"]] * 33}, "the most is 32"),
        ({"gazetteers": [["a " * 65]]}, "entry 1 of gazetteer 1 has 65 tokens"),
        ({"gazetteers": {"towns": ["York"]}}, "must be a list"),
        ({"gazetteers": [[3]]}, "must be a string, not 3"),
        ({"clusters": {"a": None}}, "the cluster of 'a' is None"),
        ({"clusters": ["a"]}, "a path or a mapping"),
        ({"clusters": {}}, "clusters is empty"),
    ],
)
def test_bad_lists_are_named(options, message):
    with pytest.raises(InputError, match=message):
        Tagger(**options).fit([["a"]], [["X"]])


def test_a_list_of_names_is_not_silently_a_list_of_paths():
    with pytest.raises(FileNotFoundError, match=r"York.*a gazetteer is a path or a list of names"):
        Tagger(gazetteers=["York", "Paris"]).fit([["a"]], [["X"]])


def test_a_loaded_model_remembers_the_names_of_their_files(write):
    towns = write("York")
    model = Tagger(gazetteers=[towns], epochs=1).fit([["York"]], [["X"]])
    assert deepnlp.load(model.to_bytes()).gazetteers == (f".../{towns.name}",)


def test_continuing_cannot_add_them():
    tagger = Tagger(epochs=1).fit([["a"]], [["X"]])
    with pytest.raises(InputError, match="built without gazetteers"):
        tagger.set_params(gazetteers=[["a"]]).partial_fit([["a"]], [["X"]])


@pytest.mark.parametrize(
    "text",
    ["cat\t010\n\n1\t11\n", "\ufeffcat 010\r\n1  11", "010\tcat\t9\n11\t1\t5\n", "010 cat\n11 1"],
)
def test_the_layouts_of_clusters(write, text):
    assert io.read_clusters(write(text)) == {"cat": "010", "1": "11"}


@pytest.mark.parametrize("cluster", ["2", "7"])
def test_total_may_be_a_word_of_a_cluster(write, cluster):
    assert io.read_clusters(write(f"cat 0\ndog 2\ntotal {cluster}\n"))["total"] == cluster


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("cat 1\n\ndog\n", r"line 3: expected a word and its cluster, not \['dog'\]"),
        ("01\tcat\t2\n10\t\t1\n", "line 2: expected a path of bits"),
        ("Word classes\t\n\ncat\t1\ndog\t2\n", "line 1: expected a word and its cluster"),
        ("Token Class\ncat 1\ndog 2\n", "line 1: .* looks like a title or a header"),
        ("cat\t1\ndog\t2\nTotal\t3\n", "line 3: .* is a total"),
        ("01\tcat\t2\nTotal\tall\t2\n", "line 2: expected a path of bits"),
    ],
)
def test_a_bad_line_of_clusters_is_named(write, text, message):
    with pytest.raises(InputError, match=message):
        io.read_clusters(write(text))


def test_the_command_line_takes_their_files(write, tmp_path):
    lists = ["--gazetteers", write("York\n", "towns"), "--clusters", write("to 4\n", "k=9")]
    run("train", "tagger", write("to O\nYork B-TO\n"), "-o", tmp_path / "m", *lists)
    assert {"gazetteers.ends", "clusters.set_of"} <= set(
        saved_tensors(deepnlp.load(tmp_path / "m"))
    )
    assert run("predict", tmp_path / "m", stdin="to York")[0] == "to/O York/B-TO\n"
