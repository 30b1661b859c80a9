"""Treebanks of an invented language, in which a word's ending gives its tags and its lemma."""

import random
from dataclasses import dataclass

from deepnlp import ConlluRow, ConlluSentence, WrittenSentence
from tests.support.corpora import made_up_word

GENDERS = {"o": "Masc", "a": "Fem"}
NUMBERS = {"": "Sing", "s": "Plur"}
TENSES = {"ou": "Past", "ez": "Pres"}

# Options that are enough for this language.
SMALL_ANNOTATOR = {"dim": 24, "recurrent": 16, "layers": 1, "hidden": 32, "dropout": 0.1}


@dataclass(eq=False)
class Node:
    """A word, and the word that it depends on."""

    form: str
    lemma: str
    upos: str
    feats: str = "_"
    deprel: str = "root"
    head: "Node | None" = None
    token: str = ""  # How it is written together with the next word, if it is.


def to_sentence(nodes, space=" "):
    """A punctuation mark touches the word before it."""
    rows, text, is_covered = [], "", False
    numbers = {None: 0} | {node: number for number, node in enumerate(nodes, 1)}
    for number, node in enumerate(nodes, 1):
        misc = "_"
        if not is_covered:
            following = nodes[number + bool(node.token) :][:1]
            gap = "" if following and following[0].upos == "PUNCT" else space
            text += (node.token or node.form) + gap
            misc = "_" if gap else "SpaceAfter=No"
        if node.token:
            rows.append(ConlluRow(f"{number}-{number + 1}", node.token, misc=misc))
            misc = "_"
        tags = node.upos, node.upos[:2].lower(), node.feats
        arc = numbers[node.head], node.deprel
        rows.append((number, node.form, node.lemma, *tags, *arc, "_", misc))
        is_covered = bool(node.token)
    return ConlluSentence.from_rows(rows, [f"text = {text.strip()}"])


def noun_phrase(rng, stem, deprel, head):
    gender, number = rng.choice("oa"), rng.choice(list(NUMBERS))
    feats = f"Gender={GENDERS[gender]}|Number={NUMBERS[number]}"
    noun = Node(f"{stem}n{gender}{number}", f"{stem}n{gender}", "NOUN", feats, deprel, head)
    return [Node(gender + number, "o", "DET", feats, "det", noun), noun]


def clause(rng, stems=None, adverbs=False):
    """Such as "Os bakinos tumeroulhe da pigona.", where "da" is "de a" and "lhe" is a word."""

    def stem():
        return rng.choice(stems) if stems else made_up_word(rng)

    base, ending = stem(), rng.choice(list(TENSES))
    verb = Node(f"{base}r{ending}", f"{base}rar", "VERB", f"Tense={TENSES[ending]}")
    nodes = [*noun_phrase(rng, stem(), "nsubj", verb), verb]
    nodes[0].form = nodes[0].form.title()
    if rng.random() < 0.3:
        verb.token = verb.form + "lhe"
        nodes.append(Node("lhe", "ele", "PRON", "Case=Dat", "iobj", verb))
    if adverbs:
        nodes.append(Node("sempre", "sempre", "ADV", "_", "advmod", verb))
    if rng.random() < 0.5:
        article, noun = noun_phrase(rng, stem(), "obl", verb)
        nodes += [Node("de", "de", "ADP", "_", "case", noun, "d" + article.form), article, noun]
    return [*nodes, Node(".", ".", "PUNCT", "_", "punct", verb)]


def treebank(count, seed, space=" ", **options):
    rng = random.Random(seed)
    return [to_sentence(clause(rng, **options), space) for _ in range(count)]


def treebank_sentences(count, seed, adverbs=False):
    """A treebank of few different words, and its texts."""
    sentences = treebank(count, seed, stems=["baki", "tume"], adverbs=adverbs)
    return sentences, [sentence.text for sentence in sentences]


def edited(sentences, **columns):
    """With that value in those columns of every word."""
    return [
        ConlluSentence.from_rows(
            [row._replace(**columns) if row.id.isdigit() else row for row in own.rows], own.comments
        )
        for own in sentences
    ]


def forms(sentence):
    return [word.form for word in sentence.words]


def tagged(sentences):
    """The words with their text and their UPOS tags, as a tagger takes them."""

    def written(sentence):
        ranges = [(row.id.split("-"), row.form) for row in sentence.rows if "-" in row.id]
        multiword = [(int(first) - 1, int(last), form) for (first, last), form in ranges]
        return WrittenSentence(forms(sentence), sentence.text, multiword=multiword)

    return list(map(written, sentences)), [[word.upos for word in own.words] for own in sentences]
