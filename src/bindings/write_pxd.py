"""Turns the C interface into Cython's declarations: write_pxd.py deepnlp.h capi.pxd"""

import re
import sys
from collections.abc import Iterator
from pathlib import Path

OPENING = """\
# The C interface, for `from deepnlp.capi cimport ...`. The build makes it from deepnlp/deepnlp.h.

from libc.stdint cimport int32_t, int64_t, uint64_t

cdef extern from "deepnlp/deepnlp.h" nogil:"""


def statements(header: str) -> Iterator[str]:
    """Each declaration on one line, without its semicolon."""
    code = re.sub(r"/\*.*?\*/", "", header, flags=re.DOTALL)
    for found in re.finditer(r"^(?:typedef|DEEPNLP_API)(?:[^;{]|\{[^}]*\})*", code, re.MULTILINE):
        yield " ".join(found[0].split())


def declare(statement: str) -> list[str]:
    if found := re.fullmatch(r"typedef (enum|struct) (\w+) (?:\{(.*)\} )?\2", statement):
        keyword, name, body = found.groups()
        members = re.split("," if keyword == "enum" else ";", body or "pass")
        names = [member.partition("=")[0].strip() for member in members]
        return [f"ctypedef {keyword} {name}:", *(f"    {own}" for own in names if own)]
    statement = statement.replace("typedef ", "ctypedef ").removeprefix("DEEPNLP_API ")
    return [statement.replace("(void)", "()")]


if __name__ == "__main__":
    header, output = map(Path, sys.argv[1:])
    lines = [f"    {line}" for own in statements(header.read_text()) for line in declare(own)]
    output.write_text("\n".join([OPENING, *lines, ""]))
