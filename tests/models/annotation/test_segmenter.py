"""Tokens, sentences and multi-word tokens, as an annotator or a tagger learns to find them."""

import copy
import pickle
import random

import pytest

import deepnlp
from deepnlp import Annotator, InputError, MultiTaskTagger, MultiwordToken, Tagger, WrittenSentence
from tests.support.corpora import made_up_word, noisy_names
from tests.support.treebanks import Node, clause, forms, tagged, to_sentence, treebank

TRAIN = treebank(200, 0)
TEXT = "Os zuzunos zoroulhe da pigona. A zena zurez."
WORDS = [
    ["Os", "zuzunos", "zorou", "lhe", "de", "a", "pigona", "."],
    ["A", "zena", "zurez", "."],
]
STEMS = [made_up_word(random.Random(seed)) for seed in range(12)]
HAN = str.maketrans(
    {letter: chr(0x4E00 + 7 * ord(letter.lower())) for letter in "abdeghiklmnoprstuzAO"}
    | {".": "。"}
)


def trained(sentences, **options):
    """The segmenter is the same whatever the size of the annotator."""
    return Annotator(dim=4, recurrent=2, layers=1, hidden=4, epochs=1, **options).fit(sentences)


def split(model, text):
    return [[word.text for word in own.tokens] for own in model.annotate(text).sentences]


def unspaced(count, seed, letters):
    """Nothing but the words themselves shows where they end."""
    rng, sentences = random.Random(seed), []
    for _ in range(count):
        nodes = clause(rng, STEMS)
        for node in nodes:
            node.form, node.token = node.form.lower().translate(letters), ""
        sentences.append(to_sentence(nodes, space=""))
    return sentences


def with_numbers(count, seed):
    """Each has a number such as "12 500", which is one word."""
    rng, sentences = random.Random(seed), []
    for _ in range(count):
        nodes = clause(rng)
        number = f"{rng.randint(1, 99)} {rng.randint(100, 999)}"
        nodes.insert(1, Node(number, number, "NUM", "_", "nummod", nodes[1]))
        sentences.append(to_sentence(nodes))
    return sentences


@pytest.fixture(scope="module")
def nlp():
    return trained(TRAIN)


@pytest.fixture(scope="module")
def by_character():
    return trained(unspaced(100, 0, {}))


@pytest.fixture(scope="module")
def with_spaces():
    return trained(with_numbers(150, 0))


@pytest.fixture(scope="module")
def tagger():
    return Tagger().fit(*tagged(TRAIN))


# Tokens and sentences


def test_it_finds_the_words_and_sentences_of_new_text(nlp):
    assert nlp.settings_["tokenizer"] == "learned"
    test = treebank(100, 1)
    assert split(nlp, " ".join(own.text for own in test)) == list(map(forms, test))


def test_a_sentence_runs_across_a_line_end_but_not_across_a_blank_line(nlp):
    assert split(nlp, TEXT.replace(" da", "\r\nda")) == WORDS
    assert split(nlp, "Os zuzunos\n\nzorou.") == [["Os", "zuzunos"], ["zorou", "."]]


def test_latin_letters_without_spaces(by_character):
    test = unspaced(50, 1, {})
    found = split(by_character, "".join(own.text for own in test))
    assert sum(words == forms(own) for words, own in zip(found, test, strict=True)) >= 45


def test_a_script_without_spaces():
    test = unspaced(50, 1, HAN)
    text = "".join(own.text for own in test)
    assert not any(map(str.isascii, text))
    assert split(trained(unspaced(100, 0, HAN)), text) == list(map(forms, test))


def test_a_word_may_hold_a_space_only_if_one_did_in_training(nlp, with_spaces):
    text = "Os 73 412 zuzunos zorou."
    assert with_spaces.annotate(text).tokens[1][:3] == ("73 412", 3, 9)
    assert split(with_spaces, text) == [["Os", "73 412", "zuzunos", "zorou", "."]]
    assert [word.text for word in nlp.annotate(text).tokens[1:3]] == ["73", "412"]


def test_an_address_stays_whole_if_the_corpus_had_none(nlp):
    for address in ["https://www.example.org/a-b?x=1", "kim.oak@example.org"]:
        assert address in [word.text for word in nlp.annotate(f"O {address} zorou.").tokens]


# Multi-word tokens


def test_the_words_of_a_token_share_its_offsets_unless_they_spell_it(nlp):
    sentence = nlp.annotate(TEXT).sentences[0]
    assert list(sentence.multiword) == [
        MultiwordToken("zoroulhe", 11, 19, 2, 4),
        MultiwordToken("da", 20, 22, 4, 6),
    ]
    places = [word[:3] for word in sentence.tokens[2:6]]
    assert places == [("zorou", 11, 16), ("lhe", 16, 19), ("de", 20, 22), ("a", 20, 22)]


@pytest.mark.parametrize(
    ("text", "words"),
    [
        ("O zeno Zoroulhe Dos pigonos.", ["Zorou", "lhe", "De", "os"]),
        ("O zeno ZOROULHE DOS pigonos.", ["ZOROU", "LHE", "DE", "OS"]),
        ("O zeno çãroulhe d\u00ados pigonos.", ["çãrou", "lhe", "de", "os"]),
    ],
)
def test_they_take_its_capitals(nlp, text, words):
    assert split(nlp, text)[0][2:6] == words


def test_a_token_of_one_word_keeps_its_letters(nlp):
    """Its first letter is neither a capital nor a small one."""
    assert split(nlp, "O ǅeno zorou.") == [["O", "ǅeno", "zorou", "."]]


def test_an_ending_by_itself_gives_no_empty_word(nlp):
    for text in ["O zeno lhe da pigona.", "O zeno lhe.", "lhe"]:
        assert "" not in [word.text for word in nlp.annotate(text).tokens]


def test_a_contraction_that_only_one_word_has_is_not_applied_to_others():
    """Here "im" is "in dem", but "m" and "xim" are words of their own."""
    rng, sentences = random.Random(0), []
    for _ in range(100):
        verb = Node(made_up_word(rng).title(), "_", "VERB")
        nodes = [Node("in", "_", "ADP", token="im"), Node("dem", "_", "DET")]
        nodes += [Node(made_up_word(rng), "_", "NOUN"), Node(".", "_", "PUNCT")]
        sentences.append(to_sentence([verb, *nodes]))
    model = trained(sentences)
    assert split(model, "Baki im tume.") == [["Baki", "in", "dem", "tume", "."]]
    for word in ("m", "xim"):
        assert split(model, f"Baki {word} tume.") == [["Baki", word, "tume", "."]]


def test_one_more_sentence_does_not_fix_a_token_that_is_split_only_at_times():
    """After "va", "des" is "de les"."""
    rng = random.Random(0)

    def phrase(verb):
        split_up = [Node("de", "_", "ADP", token="des"), Node("les", "_", "DET")]
        nodes = split_up if verb == "Va" else [Node("des", "_", "DET")]
        rest = [Node(made_up_word(rng), "_", "NOUN"), Node(".", "_", "PUNCT")]
        return to_sentence([Node(verb, "_", "VERB"), *nodes, *rest])

    model = trained([phrase(verb) for verb in 50 * ["Va", "Prend"]])
    wanted = [["Va", "de", "les", "baki", "."], ["Prend", "des", "baki", "."]]
    assert split(model, "Va des baki. Prend des baki.") == wanted
    assert split(model.partial_fit([phrase("Va")]), "Va des baki. Prend des baki.") == wanted


def test_a_new_multiword_token_is_learned_from_one_sentence(nlp):
    nodes = clause(random.Random(0))
    nodes[-1:-1] = [Node("em", "em", "ADP", token="num"), Node("um", "um", "DET")]
    model = copy.copy(nlp).partial_fit([to_sentence(nodes)])
    assert split(model, "A zena zurez num.") == [["A", "zena", "zurez", "em", "um", "."]]
    assert split(model, TEXT) == WORDS


# Any text

PIECES = [
    *("Os", "da", "lhe", "zoroulhe", "baki", "12", "500", ".", "!", "'", "_", "天", "。", "ก็"),
    *(" ", " ", " ", "\t", "\n", "\r\n", "\n\n", "\u00a0", "\u2028", "\x85", "\0", "\x1b"),
    *("👩🏽‍🚀", "🇧🇷", "e\u0301", "\u0301", "\u00ad", "\u200b", "\u200d", "\ufeff", "İ", "ß"),
]


def odd_texts():
    rng = random.Random(0)
    texts = ["".join(rng.choices(PIECES, k=rng.randint(1, 30))) for _ in range(300)]
    return ["", " ", "\r\n\t", *texts, 5000 * "a", 2000 * "!", 300 * "da ", "\0", ""]


def is_visible(character):
    return character.isprintable() and not character.isspace()


@pytest.mark.parametrize("name", ["nlp", "by_character", "with_spaces"])
def test_every_token_is_at_its_offsets_and_nothing_visible_is_lost(name, request):
    texts = odd_texts()
    for text, found in zip(texts, request.getfixturevalue(name).annotate(texts), strict=True):
        assert found.text == text
        done = 0
        for sentence in found.sentences:
            tokens = list(sentence.tokens)
            assert (sentence.start, sentence.end) == (tokens[0].start, tokens[-1].end)
            assert sentence.text == text[sentence.start : sentence.end]
            for token in reversed(sentence.multiword):
                words = tokens[token.first : token.stop]
                assert all(token.start <= word.start <= word.end <= token.end for word in words)
                tokens[token.first : token.stop] = [token]
            for token in tokens:
                assert (
                    done <= token.start < token.end and token.text == text[token.start : token.end]
                )
                assert not any(map(is_visible, text[done : token.start]))
                done = token.end
        assert not any(map(is_visible, text[done:]))


@pytest.mark.parametrize("name", ["nlp", "by_character", "tagger"])
def test_the_result_is_the_same_whatever_the_batch_and_the_threads(name, request):
    model, texts = copy.copy(request.getfixturevalue(name)), odd_texts()
    alone = [model.set_params(n_threads=1).annotate(text) for text in texts]
    for threads in (1, 3):
        assert model.set_params(n_threads=threads).annotate(texts) == alone


# When one is learned


def test_a_tagger_learns_one_from_written_sentences(tagger):
    assert split(tagger, TEXT) == WORDS
    tags = [token.tag for token in tagger.annotate(TEXT).sentences[0].tokens]
    assert tags == ["DET", "NOUN", "VERB", "PRON", "ADP", "DET", "NOUN", "PUNCT"]


def test_so_does_a_tagger_with_several_tasks():
    """An annotator that is put together from it splits text its way."""
    spans = noisy_names(5, 0)
    tasks = {"upos": tagged(TRAIN), "xpos": tagged(TRAIN[:5]), "chunks": spans, "names": spans}
    english = deepnlp.english()
    model = Annotator(MultiTaskTagger(epochs=1).fit(tasks), english.roles, english.parser)
    assert split(model, TEXT) == WORDS


def test_a_tagger_keeps_it_in_every_copy_and_when_it_learns_more(tagger):
    sentences, tags = tagged(treebank(5, 2))
    copies = [
        deepnlp.load(tagger.to_bytes()),
        pickle.loads(pickle.dumps(tagger)),
        deepnlp.load(tagger.quantize().to_bytes()),
        deepnlp.load(tagger.to_bytes()).partial_fit(sentences, tags),
        deepnlp.load(tagger.to_bytes()).partial_fit(list(map(list, sentences)), tags),
    ]
    assert [split(deepnlp.load(own.to_bytes()), TEXT) for own in copies] == 5 * [WORDS]


def test_rules_split_the_text_if_they_are_asked_for_or_the_corpus_shows_nothing():
    sentences, tags = tagged(TRAIN[:50])
    spaced = [WrittenSentence(words, " ".join(words)) for words in sentences]
    models = [
        Tagger(epochs=1, tokenizer="unicode").fit(sentences, tags),
        Tagger(epochs=1).fit(list(map(list, sentences)), tags),
        Tagger(epochs=1).fit(spaced, tags),
        Tagger(epochs=1).fit(spaced, tags).partial_fit(sentences, tags),
        trained(TRAIN[:50], tokenizer="unicode"),
        trained(TRAIN[:50], tokenizer="unicode").set_params(tokenizer=None).partial_fit(TRAIN[:50]),
    ]
    for model in models:
        assert model.settings_["tokenizer"] == "unicode"
        assert split(model, TEXT) == deepnlp.tokenize(TEXT)
    with pytest.raises(InputError, match="does not show how its text was written"):
        Tagger(tokenizer="learned").fit(spaced, tags)
