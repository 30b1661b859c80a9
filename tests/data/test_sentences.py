"""Where sentences end. Each case is written with a bar at its boundaries."""

import random
import textwrap

import pytest

from deepnlp import tokenize


def check(marked):
    found = ["".join(sentence) for sentence in tokenize(marked.replace("|", ""))]
    assert found == ["".join(sentence.split()) for sentence in marked.split("|")]


@pytest.mark.parametrize(
    "marked",
    [
        "Ames et al. (2019) found none.",
        "See p. 14 and no. 9 there.",
        "Boil it for 5 min. at most.",
        "It came to Fresno, Calif. on Monday.",
        "É. Zola wrote it.| E\u0301. Zola did.| А. С. Пушкин жил в 1830 г. в Москве.",
        "See Fig. 3 and Eq. (2) in Sec. 4, cf. Ames et al.| Then stop.",
        "It weighs 3 lbs. and is 4 in. long.| Come in.| it is warm.",
        "It is in Peoria, Ill. on Sat. Oct. 3.| He was ill.| Bob came.",
        "I said no.| Tom ate a fig.| Bob met Jan.| Ann came.",
        "The temp. was high.| Das ist z. B. gut bzw. schlecht.",
        "He lives on Elm St.| It is near.| St. Louis is far.",
        "It took 5 ms.| She has MS.| It is hard.| Ms. Lee knows.",
        "Roe v. Wade stood.| So did Henry V.| He ruled.",
        "They sell pears, figs, etc.| Bob ate them.",
        "So did I.| Tom met Isidor I. Rabi.",
        "By 9 p.m. Dr. Roy had left.| She woke at 6 a.m.| Mr. Roy slept on.",
        "In the U.K. I drive.| The U.K. Treasury agrees.",
        "It is at N°. 12 of the street.",
        "i was tired.| so i slept.| Please call me.| thanks",
    ],
)
def test_abbreviations_and_initials(marked):
    check(marked)


@pytest.mark.parametrize(
    "marked",
    [
        '"Is it late?" Tom asked.',
        "“Stop!” Mrs. Reed angrily cried.| “Why?” I said.",
        '"Is it late?"| Tom looked up.| "It is late."| Tom said so twice.',
        "Er sagte: „Komm her.“| Sie kam.| ‚Ja.‘| Gut.",
        "Han sagde: »Kom.«| Hun kom.",
        "Il dit : « Viens. »| Elle vint.| « Non ! » dit-il.",
        "Il dit : «\u00a0Viens\u202f!\u00a0»| Elle vint.",
        "Hän sanoi: ”Tule.”| ”Ei.”| Hän lähti.",
        "Он сказал: «Иди.»| — Поздно? — спросил он.",
        "他说：“来。”|她来了。|“好！”",
        "「来い。」と言った。|『はい。』|次。",
        'He said " Go . "| She went .| " No . "',
        "She sang for Wham! in those years.| A tall (!) Dane came.",
    ],
)
def test_quotations_in_any_language(marked):
    check(marked)


@pytest.mark.parametrize(
    "marked",
    [
        "It opened in 1931.[4]| It shut later.",
        "It opened.[4][5]| It shut. [6, 7]| It fell.[citation needed]| No more.",
        "It opened in 1931.²| It shut later.*| It was rebuilt.12| Then it fell.",
        "[1] Ames, A long book about very little.|\n[2] Roy, A longer one about even less.",
        "Great! 😀| See you. :-)| **Done.**| Next.",
        "It was . . . well . . . I forget.| She said “it ends [...]” (Roy 5).",
        "It ended. . . .\n\n|It began.| . . . Nobody knew.",
    ],
)
def test_notes_and_ellipses(marked):
    check(marked)


@pytest.mark.parametrize("line_end", ["\n", "\r\n", " \n"])
@pytest.mark.parametrize(
    "marked",
    [
        "Bring these:|\n- a warm coat|\n- two maps|\n- some rope",
        "Bring these:|\n• a coat that is\n  quite long|\n• two maps|\nWe leave at six.",
        "Steps|\n1. Mix the flour.| Wait.|\n2. Bake it|\n(a) slowly|\n(b) well",
        "Do this:| 1. Mix it| 2. Bake it.| 3. Eat it",
        "a) Mix the flour| b) Bake it",
        "• eggs| • milk",
        "Storm Hits Coast|\nThe town was flooded on Monday.",
        "Storm closes the port|\nShips waited outside.",
        "What we are waiting for|\nIt rained all through the night and most of the next morning.",
        "Results|\n42 people came to the fair in the end.",
        "# A title|\nsome text.|\n## Another|\nMore text.",
        "A title\n=======|\nsome text",
        "Name: Ann Lee|\nAge: 42|\nCity: Oslo",
        "Maria flew\nto Lisbon.| Maria flew to\nLisbon.| She met Dr.\nRoy.",
    ],
)
def test_lists_and_headlines(marked, line_end):
    check(marked.replace("\n", line_end))


def test_wrapping_changes_nothing():
    text = (
        "Last spring Maria Lopez visited Lisbon, Porto and Faro with Dr. Roy - an old friend - and "
        'wrote "The Long Coast" there. [3] It sold 40 copies before June 12. Roy gave Anna Berg '
        "one, and Berg told Reuters that Europe needed more such books. J. Ames agreed on Monday."
    )
    for width in range(40, 100):
        assert tokenize(textwrap.fill(text, width)) == tokenize(text), width


def test_white_space_at_the_end_changes_nothing():
    for text in ["pears, etc.", "Ask the Dr.", "plan B.", "5 min.", "the U.S.", "1."]:
        assert tokenize(text + "\n") == tokenize(text + "  ") == tokenize(text)


def test_a_paragraph_is_split_alike_wherever_it_stands():
    pieces = [*'.!"»([])-•\n', " ", " ", " ", "1", "2.", "a)", "Dr.", "The", "Tom", "said", "etc"]
    rng = random.Random(0)
    for _ in range(3000):
        first, second = ("".join(rng.choices(pieces, k=rng.randint(1, 10))) for _ in range(2))
        assert tokenize(f"{first}\n\n{second}") == tokenize(first) + tokenize(second)


@pytest.mark.parametrize(
    "unit", ["A\n", "- a\n", "1. A ", ".[", ". [1]", '."', "A. ", "a\u00ad", "ب\u200c", ".\n[1]"]
)
def test_long_repetitions_finish(unit):
    text = unit * 200_000
    found = "".join(token for sentence in tokenize(text) for token in sentence)
    assert found.count(unit[0]) == text.count(unit[0])
