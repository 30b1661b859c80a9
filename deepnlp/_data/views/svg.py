from __future__ import annotations

import html
import re
import unicodedata
from typing import Any

_NOT_XML = re.compile("[\0-\x08\x0b\x0c\x0e-\x1f\ufffe\uffff]")
_BROAD = frozenset("mwMWжмфшщыюЖМФШЩЫЮ")


def escape(text: object) -> str:
    return html.escape(_NOT_XML.sub("\ufffd", str(text)))


def element(name: str, content: str = "", **attributes: Any) -> str:
    """``content`` is markup, so text must be escaped first."""
    shown = {
        key.replace("_", "-"): round(value, 1) if isinstance(value, float) else value
        for key, value in attributes.items()
    }
    listed = "".join(f' {key}="{escape(value)}"' for key, value in shown.items())
    return f"<{name}{listed}>{content}</{name}>"


def canvas(content: str, width: int, height: int, left: int = 0, top: int = 0, **style: Any) -> str:
    """A whole picture, on white."""
    paper = element("rect", x=left, y=top, width=width, height=height, fill="white")
    return element(
        "svg",
        paper + content,
        xmlns="http://www.w3.org/2000/svg",
        width=width,
        height=height,
        viewBox=f"{left} {top} {width} {height}",
        font_family="sans-serif",
        **style,
    )


def text_width(text: str, size: float) -> float:
    """An estimate on the generous side, since the viewer chooses the font."""
    is_wide = (unicodedata.east_asian_width(c) in "WF" or c in _BROAD for c in text)
    return size * sum(
        1 if wide else 0.7 if c.isupper() else 0.58 for c, wide in zip(text, is_wide, strict=True)
    )
