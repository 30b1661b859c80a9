import itertools
import random

import numpy as np
import pytest
from safetensors.numpy import load

import deepnlp
from deepnlp import Tagger, WordVectors, _core
from tests.support.corpora import made_up_word, tagged_sentences

SENTENCES = [["a", "b", "c", "a"], ["c"], ["b", "b"]]
TAGS = [["X", "Y", "Z", "X"], ["Z"], ["Y", "X"]]
WORDS_ONLY = {"shape": "none", "suffixes": 0, "prefixes": 0, "dropout": 0, "feature_dropout": 0}


def numpy_scores(weights, sentence):
    """The window network over a model whose only feature is the word."""
    bytes_, offsets = weights["embeddings.keys.bytes"].tobytes(), weights["embeddings.keys.offsets"]
    keys = [bytes_[start:end] for start, end in itertools.pairwise(offsets)]
    padding = [keys.index(b"\x80p")] * 2
    rows = padding + [keys.index(b"\0" + word.encode()) for word in sentence] + padding
    x = np.array([weights["embeddings"][rows[t : t + 5]].ravel() for t in range(len(sentence))])
    hidden = np.maximum(0, x @ weights["hidden.0.weights"] + weights["hidden.0.bias"])
    return (hidden @ weights["output.weights"] + weights["output.bias"]).astype(float)


def path_probabilities(weights, sentence, is_legal=lambda path: True, temperature=1):
    scores = numpy_scores(weights, sentence)
    states = scores.shape[1]
    moves = weights.get("transitions", np.zeros((states + 1, states + 1)))
    totals = {}
    for path in filter(is_legal, itertools.product(range(states), repeat=len(sentence))):
        stops = [0, *(state + 1 for state in path), 0]
        totals[path] = np.exp(
            (scores[range(len(path)), path].sum() + moves[stops[:-1], stops[1:]].sum())
            / temperature
        )
    return {path: total / sum(totals.values()) for path, total in totals.items()}


@pytest.mark.parametrize("likelihood", ["word", "sentence"])
def test_loss_tags_and_confidence_match_numpy(likelihood):
    tagger = Tagger(likelihood=likelihood, epochs=4, **WORDS_ONLY).fit(SENTENCES, TAGS)
    weights = load(tagger.to_bytes())
    loss = 0
    for sentence, tags, document in zip(SENTENCES, TAGS, tagger.annotate(SENTENCES), strict=True):
        paths = path_probabilities(weights, sentence)
        loss -= np.log(paths[tuple(map("XYZ".index, tags))])
        paths = path_probabilities(weights, sentence, temperature=weights["temperatures"][0])
        best = max(paths, key=paths.get)
        for t, token in enumerate(document.tokens):
            assert token.tag == "XYZ"[best[t]]
            marginal = sum(p for path, p in paths.items() if path[t] == best[t])
            assert token.confidence == pytest.approx(marginal, abs=1e-5)

    tagger.set_params(epochs=1).partial_fit(SENTENCES, TAGS)  # One batch, scored before its step.
    assert tagger.history_[-1]["loss"] == pytest.approx(loss / 7, rel=1e-5)


@pytest.mark.parametrize("likelihood", ["word", "sentence"])
def test_a_spans_confidence_is_its_probability_among_legal_paths(likelihood):
    tags = [["B-N", "I-N", "I-N", "O"], ["O"], ["B-N", "B-N"]]
    tagger = Tagger(likelihood=likelihood, epochs=8, **WORDS_ONLY).fit(SENTENCES, tags)

    def is_legal(path):
        letters = "".join("OSBIE"[state] for state in path)
        return (
            set(letters.replace("BIIE", "").replace("BIE", "").replace("BE", "")) <= set("OS")
            and "BB" not in letters
        )

    weights = load(tagger.to_bytes())
    paths = path_probabilities(weights, SENTENCES[0], is_legal, weights["temperatures"][0])
    (span,) = tagger.annotate("a b c a").spans
    assert span[:4] == ("a b c", 0, 5, "N")
    assert span.confidence == pytest.approx(
        sum(p for path, p in paths.items() if path[:3] == (2, 3, 4)), abs=1e-5
    )
    assert span.confidence < 0.999


SPAN_WORDS = ["Ann", "Lee", "Bo", "saw", "New", "Port", "Elm", "and", "Cy"]
SCHEMES = {
    "IOB1": "I-P I-P B-P O I-L I-L I-L O I-P",
    "IOB2": "B-P I-P B-P O B-L I-L I-L O B-P",
    "IOE2": "I-P E-P E-P O I-L I-L E-L O E-P",
    "IOBES": "B-P E-P S-P O B-L I-L E-L O S-P",
    "BILOU": "B-P L-P U-P O B-L I-L L-L O U-P",
    "BMES": "B-P E-P S-P O B-L M-L E-L O S-P",
}


@pytest.mark.parametrize("scheme", SCHEMES)
def test_every_scheme_gives_the_same_spans_and_comes_back_as_it_went_in(scheme):
    tags = SCHEMES[scheme].split()
    tagger = deepnlp.load(Tagger().fit([SPAN_WORDS] * 9, [tags] * 9).to_bytes())
    assert tagger.scheme_ == scheme
    assert tagger.predict([SPAN_WORDS]) == [tags]
    spans = [(span.text, span.label) for span in tagger.annotate([SPAN_WORDS])[0].spans]
    assert spans == [("Ann Lee", "P"), ("Bo", "P"), ("New Port Elm", "L"), ("Cy", "P")]


@pytest.mark.parametrize("likelihood", ["word", "sentence"])
@pytest.mark.parametrize("tags", [SCHEMES["IOBES"], "B E S S B I E S S"])
def test_an_untrained_model_still_decodes_only_legal_sequences(likelihood, tags):
    tagger = Tagger(likelihood=likelihood, epochs=1, learning_rate=1e-9).fit(
        [SPAN_WORDS], [tags.split()]
    )
    rng = random.Random(0)
    for row in tagger.predict([rng.choices(SPAN_WORDS, k=rng.randint(1, 9)) for _ in range(200)]):
        assert "O" in tags or "O" not in row
        for before, tag in itertools.pairwise(["O", *row, "O"]):
            assert (before[0] in "BI") == (tag[0] in "IE")
            assert tag[0] not in "IE" or tag[1:] == before[1:]


@pytest.mark.parametrize(
    ("tags", "scheme"),
    [
        ("NOUN IN B", None),
        ("B O O", None),
        ("B-X O NOUN", None),
        ("B I O", "IOB2"),
        ("I-X O I-Y", "IO"),
    ],
)
def test_tags_mark_spans_only_if_they_really_form_a_scheme(tags, scheme):
    assert Tagger(epochs=1).fit([["a", "b", "c"]], [tags.split()]).scheme_ == scheme


def test_a_tag_seen_only_in_testing_counts_as_an_error(trip_tagger):
    sentence = ["Book", "a", "train", "from", "Leeds"]
    assert trip_tagger.score([sentence], [["O", "O", "B-NEW", "O", "B-FROM"]]) == pytest.approx(
        2 / 3
    )
    plain = Tagger().fit(SENTENCES, TAGS)
    assert plain.score(SENTENCES[:1], [["X", "Y", "Z", "NEW"]]) == 0.75


def test_continuing_adds_span_types_and_refuses_other_tags():
    tagger = Tagger().fit([["a", "b"]], [["O", "O"]])
    tagger.partial_fit([["a", "Bo"]] * 9, [["O", "B-P"]] * 9)
    both = [["Bo", "a", "New", "Elm"]], [["B-P", "O", "B-L", "I-L"]]
    assert tagger.partial_fit(both[0] * 9, both[1] * 9).score(*both) == 1
    with pytest.raises(deepnlp.InputError, match="'NOUN' is not such a tag"):
        tagger.partial_fit([["a"]], [["NOUN"]])


@pytest.mark.parametrize("tags", [[[7, -1, 7]], [np.array([7, -1, 7])], [["NA", "7", "None"]]])
def test_tags_come_back_as_given(tags):
    tagger = deepnlp.load(Tagger().fit([["a", "b", "c"]], tags).to_bytes())
    assert tagger.predict([["a", "b", "c"]]) == [np.asarray(tags[0]).tolist()]


@pytest.mark.parametrize(
    "letters", ["абвгдежз", "αβγδεζηθ", "天地人山川日月火", "कखगघचछजझ", "가나다라마바사아"]
)
def test_affixes_are_characters_in_any_script(letters):
    rng = random.Random(0)
    words = ["".join(rng.choices(letters, k=5)) for _ in range(900)]
    X, y = [[word] for word in words], [[f"T{letters.index(word[-2]) % 2}"] for word in words]
    assert Tagger(window=1).fit(X[:800], y[:800]).score(X[800:], y[800:]) > 0.9


def test_case_is_a_feature_and_spelling_variants_are_one_word():
    X = [["éa"], ["Éa"], ["it's"], ["жук"], ["Жук"]]
    tagger = Tagger().fit(X * 9, [["low"], ["UP"], ["low"], ["low"], ["UP"]] * 9)
    assert tagger.predict([["Ωμ"], ["ωμ"]]) == [["UP"], ["low"]]
    for pair in (["Éa", "E\u0301a"], ["it's", "it’s"], ["12", "٣٤"], ["한", "\u1112\u1161\u11ab"]):
        first, second = (
            document.tokens[0] for document in tagger.annotate([[word] for word in pair])
        )
        assert first.confidence == second.confidence


@pytest.mark.parametrize("feature_dim", [0, 4])
def test_extra_columns_are_features(feature_dim):
    X = [[("w", "ab", "c"), ("w", "a", "bc")], [("w", "a", "bc")]] * 9
    y = [["P", "Q"], ["Q"]] * 9
    tagger = deepnlp.load(Tagger(feature_dim=feature_dim, window=1).fit(X, y).to_bytes())
    assert tagger.predict(X) == y
    assert tagger.annotate(X)[0].text == "w w"
    with pytest.raises(
        deepnlp.InputError, match="2 feature columns after the word, but these have 0"
    ):
        tagger.annotate("raw text")
    with pytest.raises(deepnlp.InputError, match="token 1 of sentence 0 has 1 feature columns"):
        tagger.predict([[("w", "a", "b"), ("w", "a")]])


@pytest.fixture(scope="module")
def two_kinds_of_word():
    """Spelling says nothing about a word's tag, and its vector says everything."""
    rng = random.Random(0)
    words = sorted({made_up_word(rng) for _ in range(400)})
    rng.shuffle(words)
    kinds = np.arange(len(words)) % 2
    vectors = WordVectors(
        words, 100 * (np.eye(8)[kinds] + np.random.default_rng(0).normal(0, 0.1, (len(words), 8)))
    )
    return [[word.title()] for word in words], [[f"T{kind}"] for kind in kinds], vectors


def test_vectors_generalise_to_unseen_words_and_travel_in_the_model(two_kinds_of_word, write):
    X, y, vectors = two_kinds_of_word
    path = write("".join(f"{word} {' '.join(map(str, vectors[word]))}\n" for word in vectors))
    assert Tagger().fit(X[:200], y[:200]).score(X[200:], y[200:]) < 0.7
    assert Tagger(vectors=vectors).fit(X[:200], y[:200]).score(X[200:], y[200:]) > 0.95

    saved = Tagger(vectors=path).fit(X[:200], y[:200]).to_bytes()
    path.unlink()
    assert load(saved)["vectors.codes"].dtype == np.int8
    assert deepnlp.load(saved).partial_fit(X[:200], y[:200]).score(X[200:], y[200:]) > 0.95


@pytest.mark.parametrize(
    "options", [{"likelihood": "word"}, {"feature_dim": 3, "hidden": ()}, {"preset": "collobert"}]
)
def test_gradients_with_vectors_and_spans(options, two_kinds_of_word):
    words = [sentence[0] for sentence in two_kinds_of_word[0][:9]]
    tagger = Tagger(vectors=two_kinds_of_word[2], dim=6, **options)
    data, _ = tagger._convert([words, words[:1]], [SCHEMES["IOB2"].split(), ["O"]])
    assert (
        max(tagger._begin_training(_core.Session.reference(), data, None, None).check_gradients())
        < 1e-6
    )


def test_the_collobert_preset():
    X, y = tagged_sentences(100, 0)
    tagger = Tagger(preset="collobert", epochs=30, suffixes=2).fit(X, y)
    weights = load(tagger.to_bytes())
    assert weights["hidden.0.weights"].shape == (5 * (50 + 3 * 5), 300)
    assert tagger.settings_["activation"] == "hard-tanh"
    assert tagger.score(X, y) > 0.9


def test_empty_sentences_and_texts_give_empty_results(trip_tagger):
    assert [len(tags) for tags in trip_tagger.predict([[], ["a"], [], [], ["", "b"], []])] == [
        0,
        1,
        0,
        0,
        2,
        0,
    ]
    assert [len(document.tokens) for document in trip_tagger.annotate(["", " ", "a"])] == [0, 0, 1]
    assert Tagger().fit([[], ["a"]], [[], ["X"]]).predict([["b"]]) == [["X"]]


def test_a_million_tokens_in_one_sentence(trip_tagger):
    phrase = ["Book", "a", "train", "from", "San", "Diego", "to", "York", "please", "."]
    expected = trip_tagger.predict([phrase * 3])[0][10:20]
    (tags,) = trip_tagger.predict([phrase * 100_000])
    assert tags[10:-10] == expected * 99_998

    tokens = trip_tagger.annotate([phrase * 5000])[0].tokens
    assert tokens[-16].confidence == pytest.approx(tokens[24].confidence, abs=1e-5)
    assert Tagger(epochs=2).fit([phrase * 2000], [expected * 2000]).predict([phrase]) == [expected]


def test_results_do_not_depend_on_what_the_cache_holds(trip_tagger):
    X, _ = tagged_sentences(8000, 0)
    fresh = deepnlp.load(trip_tagger.to_bytes())
    assert trip_tagger.annotate(X)[-50:] == fresh.annotate(X[-50:])
    # One at a time, as short products, and with the repeated words moved by evictions.
    assert [fresh.annotate([tokens])[0] for tokens in X] == trip_tagger.annotate(X)


def test_annotate_counts_code_points(trip_tagger):
    text = "😀 Café? Fly from Zürich to New York tomorrow.\n\nThanks"
    document = trip_tagger.annotate(text)
    assert [sentence.text for sentence in document.sentences] == [text[:7], text[8:45], "Thanks"]
    assert [(span.text, span.label) for span in document.spans if span.start > 8][:2] == [
        ("Zürich", "FROM"),
        ("New York", "TO"),
    ]
    for item in (*document.sentences, *document.tokens, *document.spans):
        assert text[item.start : item.end] == item.text


def test_the_tokenizer_is_saved():
    saved = Tagger(tokenizer="whitespace", epochs=1).fit(SENTENCES, TAGS).to_bytes()
    assert [token.text for token in deepnlp.load(saved).annotate("don't go.").tokens] == [
        "don't",
        "go.",
    ]


@pytest.mark.parametrize(
    ("X", "y", "message"),
    [
        (["a b"], [["X", "Y"]], "text 0: .* give each sentence as a list of tokens"),
        ([["a"], "b c"], [["X"], ["X"]], "sentence 1 must be a list of tokens .*, not str"),
        ([["a", "b"]], ["XY"], "sentence 0 must be a list of tags, not str"),
        ([["a"], ["a", "b"]], [["X"], ["X"]], "sentence 1 has 2 tokens but 1 tags"),
        ([["a", float("nan")]], [["X", "Y"]], "token 1 of sentence 0 .* not float"),
        ([["a"]], [[None]], "tag 0 of sentence 0 .* not NoneType"),
        ([["a", "b"]], [["X", 1]], "mixture"),
        ([["\ud800"]], [["X"]], "surrogate"),
        ([["a"] * 5000], [[f"t{i}" for i in range(5000)]], "5000 different tags"),
    ],
)
def test_bad_data_is_named(X, y, message):
    with pytest.raises(deepnlp.InputError, match=message):
        Tagger().fit(X, y)


def test_parts_of_speech_on_real_text(real_data):
    train, dev = (
        deepnlp.io.read_conll(real_data / f"ud-ewt/en_ewt-ud-{part}.conllu")
        for part in ("train", "dev")
    )
    assert (len(train[0]), sum(map(len, train[0]))) == (12_544, 204_577)
    assert Tagger().fit(*train).score(*dev) > 0.95
