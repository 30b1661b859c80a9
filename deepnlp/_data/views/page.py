"""One page that needs no other file and runs no script."""

from __future__ import annotations

from collections.abc import Iterator
from html import escape

from deepnlp._data.annotated_sentence import AnnotatedSentence, Proposition, Word
from deepnlp._data.document import Span
from deepnlp._data.views.columns import TokenIndex, in_order, left_out, span_layers

STYLE = """<style>
.deepnlp { font: 16px/1.4 system-ui, sans-serif; color: #1c2230; background: #fff; }
.deepnlp .sentence { border-top: 1px solid #d8dce4; padding: 14px 0; }
.deepnlp p { margin: 0 0 4px; }
.deepnlp .word, .deepnlp .span { display: inline-block; vertical-align: top; }
.deepnlp .word { padding: 1px 4px; text-align: center; }
.deepnlp .span { margin: 0 3px 6px 0; }
.deepnlp small { display: block; font-size: 11px; color: #586174; }
.deepnlp .span > small { border-top: 2px solid #9aa3b5; text-align: center; }
.deepnlp mark { border-radius: 4px; padding: 0 3px; color: inherit; background: #e6e9f0; }
.deepnlp mark b { font-size: 11px; margin-left: 4px; color: #465066; }
.deepnlp .PER { background: #ffe2b8; }
.deepnlp .LOC { background: #c9edd3; }
.deepnlp .ORG { background: #d3e2ff; }
.deepnlp .V { background: #f7d3e4; }
.deepnlp .roles { font-size: 14px; line-height: 1.7; }
.deepnlp details { overflow-x: auto; }
.deepnlp summary { font-size: 13px; color: #586174; cursor: pointer; }
</style>
"""
HEAD = f"""<!DOCTYPE html>
<html lang="en">
<head>
<meta charset="utf-8">
<meta name="viewport" content="width=device-width">
<title>deepnlp annotate</title>
{STYLE}</head>
<body style="max-width: 60rem; margin: 2rem auto; padding: 0 1rem">
"""
FOOT = "</body>\n</html>\n"


def _mark(text: str, label: str, shows_label: bool = True) -> str:
    shown = f"<b>{escape(label)}</b>" if shows_label else ""
    return f'<mark class="{escape(label)}">{escape(text)}{shown}</mark>'


def _word(word: Word, name: Span | None, is_tagged: bool) -> str:
    text = _mark(word.text, name.label, word.end == name.end) if name else escape(word.text)
    tags = f"<small>{escape(f'{word.upos} {word.xpos}')}</small>" if is_tagged else ""
    return f'<span class="word">{text}{tags}</span>'


def _words(sentence: AnnotatedSentence) -> str:
    index = TokenIndex(sentence)
    spans, is_tagged = span_layers(sentence), "tags" in sentence.layers
    names = {token: name for name in spans.get("names", []) for token in index.tokens_of(name)}
    pieces = [_word(word, names.get(at), is_tagged) for at, word in enumerate(sentence.tokens)]
    for chunk in spans.get("chunks", []):
        tokens = index.tokens_of(chunk)
        pieces[tokens[0]] = f'<span class="span">{pieces[tokens[0]]}'
        pieces[tokens[-1]] += f"<small>{escape(chunk.label)}</small></span>"
    return f"<p>{' '.join(pieces)}</p>"


def _roles(proposition: Proposition) -> str:
    marks = (_mark(span.text, span.label) for span in in_order(proposition))
    return f'<p class="roles">{" ".join(marks)}</p>'


def _sentence(sentence: AnnotatedSentence) -> Iterator[str]:
    yield '<div class="sentence">'
    yield _words(sentence)
    if "roles" in sentence.layers:
        yield from map(_roles, sentence.roles)
    if "trees" in sentence.layers:
        shown = sentence.tree._repr_svg_() or escape(str(sentence.tree))
        yield f"<details><summary>tree</summary>{shown}</details>"
    yield "</div>"


def section(sentences: list[AnnotatedSentence]) -> str:
    lines = [line for sentence in sentences for line in _sentence(sentence)]
    if sentences and (missing := left_out(sentences[0])):
        lines.append(f"<small>Not annotated: {', '.join(missing)}</small>")
    return "\n".join(['<div class="deepnlp">', *lines, "</div>\n"])
