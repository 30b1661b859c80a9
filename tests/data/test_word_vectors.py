"""Using word vectors: queries, scores, export, pictures and the commands."""

import json
import re
from io import StringIO
from itertools import combinations
from xml.etree import ElementTree

import numpy as np
import pytest
from gensim.models import KeyedVectors

import deepnlp
from deepnlp import InputError, WordVectors, io, viz
from tests.support.commands import run
from tests.support.corpora import SAMPLE, topic_texts
from tests.support.oracles import saved_tensors

WORDS = ["café", "<b>&", "3.5", "日本", "a\u00a0b", *(f"w{i}" for i in range(45))]
RANDOM = WordVectors(
    WORDS, np.random.default_rng(0).normal(size=(50, 6)) * np.logspace(-9, 9, 50)[:, None]
)


@pytest.mark.parametrize("binary", [False, True])
def test_gensim_reads_what_is_written_and_agrees(binary, tmp_path):
    path = tmp_path / "vectors.gz"
    io.write_vectors(path, RANDOM, binary=binary)
    own, peer = io.read_vectors(path), KeyedVectors.load_word2vec_format(path, binary=binary)
    assert own.words == peer.index_to_key == WORDS
    assert (own.matrix == RANDOM.matrix).all() and (peer.vectors == RANDOM.matrix).all()
    for found, wanted in [
        (own.most_similar("w1"), peer.most_similar("w1")),
        (own.most_similar(own["w1"]), peer.similar_by_vector(peer["w1"])),
        (
            own.most_similar([own["w1"], "w2"], minus=own["w3"], k=49)[1:4],
            peer.most_similar(
                [peer.get_vector("w1", norm=True), "w2"],
                [peer.get_vector("w3", norm=True)],
                topn=49,
            )[1:4],
        ),
        (own.most_similar([], minus=np.array(["w1"])), peer.most_similar([], ["w1"])),
        (own.analogy("w1", "w2", "w3", k=10), peer.most_similar(["w2", "w3"], ["w1"])),
    ]:
        assert dict(found) == pytest.approx(dict(wanted), abs=1e-5)
        assert [word for word, _ in found] == [word for word, _ in wanted]


@pytest.mark.parametrize("words", [["ice cap", "b"], ["a\n", "b"], ["", "b"], ["a", "a"]])
def test_what_would_not_read_back_is_refused(words, tmp_path):
    with pytest.raises(InputError, match="cannot hold"):
        io.write_vectors(tmp_path / "vectors", WordVectors(words, np.eye(2)))
    assert not list(tmp_path.iterdir())


def test_a_word_is_found_as_spelled_and_then_in_any_case():
    vectors = WordVectors(["us", "US", "Café"], np.eye(3))
    assert [vectors[word].argmax() for word in ("us", "US", "Us", "CAFE\u0301")] == [0, 1, 0, 2]


def test_scores_equal_gensims(write):
    rng = np.random.default_rng(1)
    peer = KeyedVectors(6)
    peer.add_vectors(WORDS, RANDOM.matrix)
    pairs = write(
        "".join(f"W{a}\tw{b}\t{c}\n" for a, b, c in rng.integers(50, size=(90, 3)) if a != b)
    )
    found = RANDOM.score_pairs(io.read_word_pairs(pairs))
    _, (wanted, _), missing = peer.evaluate_word_pairs(pairs)
    assert found.score == pytest.approx(wanted)
    assert 100 * found.skipped / (found.scored + found.skipped) == pytest.approx(missing)

    triples = [[f"w{i}" for i in rng.choice(45, 3, replace=False)] for _ in range(60)]
    rows = [[*row, RANDOM.analogy(*row, k=2)[i % 3 == 0][0]] for i, row in enumerate(triples)]
    questions = write(
        ": some\n" + "".join(" ".join(row) + "\n" for row in rows if row[3][0] == "w")
    )
    found = RANDOM.score_analogies(io.read_analogies(questions))
    assert found.score == found.sections["some"] == peer.evaluate_word_analogies(questions)[0] < 1


@pytest.mark.parametrize(
    "text",
    [
        "Word 1\tWord 2\tHuman (mean)\r\nsea\tship\t7.5\r\nsea\t2\t1\r\n",
        '# Ratings\nTitle\n\na;b;mean\nsea;ship;7,5\nsea;"2";1,0\n;;\n',
        "word1\tword2\tPOS\tSimLex999\tconc\nsea\tship\tN\t7.5\t2\nsea\t2\tN\t1\t3\n",
        "Set 1\nWord 1\tWord 2\tmean\t1\t2\nsea\tship\t7.5\t7\t8\nsea\t2\t1\t1\t1\n",
        "sea ship 7,5\nsea  2 1\n",
        "sea-n ship-v 7.500000\nsea-n 2-j 1.000000\n",
    ],
)
def test_rated_pairs_in_each_layout(text):
    assert io.read_word_pairs(StringIO(text)) == [("sea", "ship", 7.5, None), ("sea", "2", 1, None)]


def test_a_files_columns_and_separator_are_those_of_all_its_lines():
    pairs = io.read_word_pairs(StringIO("i\ttiger\tcat\t7\ni\tbook\tpaper\t5\n"))
    assert [pair[:2] for pair in pairs] == [("tiger", "cat"), ("book", "paper")]
    assert io.read_word_pairs(StringIO("id,a,b,mean\n1,tiger,cat,7\n2,book,paper,5")) == pairs
    pairs = io.read_word_pairs(StringIO("1,000 thousand 9\nnew\u00a0york city 5\n"))
    assert [pair.first for pair in pairs] == ["1,000", "new\u00a0york"]
    assert io.read_analogies(StringIO("one 1,000 two 2,000"))[0].d == "2,000"


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("a\tb\t1\t2\nc\td\t\t3\n", "line 2"),
        ("a\tb\tNA\t2\nc\td\t1\t3\n", "line 1"),
        ("a,b,\nc,d,5\n", "line 1"),
        ("x,y,mean\na,b,#VALUE!\nc,d,5\ne,f,6\n", "line 2"),
        ("a,b,7,35\nc,d,5\n", "commas between fields and in its ratings"),
    ],
)
def test_a_missing_or_split_rating_is_an_error(text, message):
    with pytest.raises(InputError, match=message):
        io.read_word_pairs(StringIO(text))


def test_no_spelling_of_a_given_word_answers_an_analogy():
    rows = [[1, 0, 0], [1, 0.3, 0], [0, 0, 1], [0, 0.1, 1], [0, 0.8, 1]]
    vectors = WordVectors(["man", "king", "woman", "Woman", "queen"], rows)
    assert vectors.score_analogies([("man", "king", "woman", "queen")]).score == 1


def test_the_numbers_cannot_change_or_be_meaningless():
    with pytest.raises(ValueError, match="read-only"):
        RANDOM["w1"][0] = 1
    for vector in (np.zeros(6), np.full(6, np.nan)):
        with pytest.raises(InputError, match="no direction"):
            RANDOM.most_similar(vector)
    with pytest.raises(InputError, match="not a finite number"):
        RANDOM.score_pairs([("w1", "w2", 1), ("w1", "w3", float("nan"))])


def test_pairs_in_context_and_bad_lines():
    line = '1\tbank\tn\t7\tn\t" a <b> bank </b> here\t<b> 7 </b> .\t2.5\t3\t2\n'
    contexts = (('" a ', " here"), ("", " ."))
    assert io.read_word_pairs(StringIO(line)) == [("bank", "7", 2.5, contexts)]
    with pytest.raises(InputError, match="line 2: expected two words and a rating"):
        io.read_word_pairs(StringIO("a b 1\na b\n"))
    with pytest.raises(InputError, match="line 2: expected four words"):
        io.read_analogies(StringIO(": s\na b c\n"))


def test_the_published_sets(real_data):
    sizes = {
        "wordsim353/combined.csv": 353,
        "simlex999/SimLex-999.txt": 999,
        "men/MEN_dataset_lemma_form.test": 1000,
        "scws/ratings.txt": 2003,
    }
    for name, size in sizes.items():
        pairs = io.read_word_pairs(real_data / "wordsim" / name)
        assert len(pairs) == size
        assert all((pair.contexts is not None) == (size == 2003) for pair in pairs)


def test_a_plot_keeps_labels_as_text_and_apart():
    picture = ElementTree.fromstring(viz.words(RANDOM, WORDS))
    labels = picture.findall(".//{*}text")
    assert [label.text for label in labels] == WORDS
    dots = np.array(
        [[float(dot.get(axis)) for axis in ("cx", "cy")] for dot in picture.findall(".//{*}circle")]
    )
    assert abs(np.corrcoef(dots.T)[0, 1]) < 0.01 and dots[:, 0].std() >= dots[:, 1].std()

    crowded = ElementTree.fromstring(viz.words(WordVectors("abcdef", np.ones((6, 1)))))
    places = [(label.get("x"), float(label.get("y"))) for label in crowded.findall(".//{*}text")]
    assert all(a[0] != b[0] or abs(a[1] - b[1]) >= 12.9 for a, b in combinations(places, 2))


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    folder = tmp_path_factory.mktemp("vectors")
    (folder / "text").write_text("\n".join(topic_texts(300, 0)[0]))
    _, err = run("train", "vectors", folder / "text", "--dim", "8", "-o", folder / "model")
    assert "15 words from 1,800 tokens" in err
    return folder


def test_the_commands_agree_with_python(folder, write):
    model = deepnlp.WordEmbedding(dim=8).fit(topic_texts(300, 0)[0])
    run("convert", folder / "model", "--to", "word2vec-binary", "-o", folder / "vectors.bin")
    assert (io.read_vectors(folder / "vectors.bin").matrix == model.vectors_.matrix).all()

    queries = write("A1\n\nunknown\na1 -a2 + b2\n")
    out, err = run("predict", folder / "model", queries, "--top", "1")
    nearest = (
        model.vectors_.most_similar("a1")[0][0],
        model.vectors_.analogy("a2", "a1", "b2")[0][0],
    )
    assert [line.split("\t")[0] for line in out.splitlines()] == [nearest[0], "", "", nearest[1]]
    assert "no vector for 'unknown'" in err
    rows = np.loadtxt(StringIO(run("predict", folder / "model", queries, "--format", "vector")[0]))
    np.testing.assert_allclose(rows, model.transform(queries.read_text().splitlines()), atol=1e-5)

    out, _ = run("evaluate", folder / "model", write("a1 a2 9\na1 b1 1\nz z 3\n"))
    assert out.startswith("spearman 1.0000 on 2 pairs; 1 more")
    out, _ = run("evaluate", folder / "model", write(f": s\na2 a1 b2 {nearest[1]}\n"), "--json")
    assert json.loads(out)["sections"] == {"s": 1}
    picture, _ = run("plot", folder / "model", write("a1 a2\nb1 b2\n"))
    assert len(set(re.findall('<g fill="(.*?)"', picture))) == 2


def test_senses_are_scored_in_context(folder, write):
    run("train", "senses", folder / "text", "--senses", "2", "-o", folder / "senses")
    rows = (
        f"1\ta1\tn\t{w}\tn\t<b> a1 </b> a2\t<b> {w} </b> a2\t{r}\n"
        for w, r in [("a3", 9), ("b3", 1)]
    )
    assert run("evaluate", folder / "senses", write("".join(rows)))[0].startswith("spearman 1.0")


def test_unlabeled_text_teaches_words_that_the_labels_lack(folder, write):
    common = ["--unlabeled", folder / "text", "-o", folder / "taught"]
    run(
        "train",
        "classifier",
        write("__label__A a1\n__label__A a2\n__label__B b1\n__label__B b2"),
        *common,
    )
    assert deepnlp.load(folder / "taught").predict(["a4", "b4"]).tolist() == ["A", "B"]
    run("train", "tagger", SAMPLE / "trips-train.conll", *common)
    assert "vectors.codes" in saved_tensors(deepnlp.load(folder / "taught"))


def test_unlabeled_text_serves_folds_and_waits_for_good_options(folder):
    command = ["train", "tagger", SAMPLE / "trips-train.conll", "--unlabeled", folder / "text"]
    assert "over 2 folds" in run(*command, "--folds", 2, "--epochs", 2)[0]
    _, err = run(*command, "--learning-rate", -1, "--folds", 2, succeeds=False)
    assert "learning_rate" in err and "learned" not in err


@pytest.mark.parametrize("flag", ["-o", "--checkpoint"])
def test_nothing_is_written_into_a_folder_of_data(flag, write, folder):
    text = write("some words")
    arguments = {"-o": folder / "unused", flag: text}
    _, err = run("train", "vectors", text.parent, *sum(arguments.items(), ()), succeeds=False)
    assert f"give {flag} a path outside it" in err and text.read_text() == "some words"
