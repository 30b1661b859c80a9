# cython: boundscheck=False, wraparound=False
"""The inner loop of the reader of columns."""

import re

cdef object METADATA_COMMENT = re.compile(r"# +\S+ += ")


class RowError(Exception):
    """The position of a line among those given, and what is wrong with it."""


cpdef list split_fields(str line, bint tabs):
    """Only tabs and ASCII spaces separate. With tabs, a field may hold spaces or be empty."""
    cdef list fields = []
    cdef Py_ssize_t size = len(line)
    cdef Py_ssize_t start = 0, end, last
    while size > 0 and line[size - 1] in " \t":
        size -= 1
    while start < size:
        while line[start] == " " or (line[start] == "\t" and not tabs):
            start += 1
        end = start
        while end < size and line[end] != "\t" and (tabs or line[end] != " "):
            end += 1
        last = end
        while last > start and line[last - 1] == " ":
            last -= 1
        fields.append(line[start:last])
        start = end + 1
    return fields


cpdef str unquoted(str field):
    """Of a field that a spreadsheet may have put in quotes."""
    cdef str inner = field[1 : len(field) - 1]
    if inner and field.startswith('"') and field.endswith('"') and '"' not in inner.replace('""', ""):
        return inner.replace('""', '"')
    return field


cdef bint is_comment(str line, list fields, Py_ssize_t width, bint numbered, bint inside_sentence):
    if line[0] != "#":
        return False
    if numbered:
        return True
    if inside_sentence or not (len(line) == 1 or line[1] in " #"):
        return False
    return len(fields) != width or METADATA_COMMENT.match(line) is not None


def parse_rows(list lines, layout, tuple token_columns, tag_column):
    """Returns the sentences, their tags, and the position of each token's line."""
    cdef bint tabs = layout.tabs, numbered = layout.id_column is not None, quoted = layout.quoted
    cdef Py_ssize_t id_column = layout.id_column or 0
    cdef str header = layout.header
    cdef Py_ssize_t width = layout.width, position
    cdef list sentences = [], tag_lists = [], positions = [], tokens = [], tags = [], fields
    cdef dict shared = {}  # One string object for each distinct value keeps a corpus small.
    cdef str line

    def value(list row, Py_ssize_t column):
        if not row[column]:
            raise RowError(position, f"column {column} is empty")
        return shared.setdefault(row[column], row[column])

    for position in range(len(lines) + 1):
        line = lines[position] if position < len(lines) else ""
        fields = split_fields(line, tabs)
        if not fields or line.startswith("-DOCSTART-") or (header and line.rstrip(" \t") == header):
            if tokens:
                sentences.append(tokens)
                tag_lists.append(tags)
                tokens, tags = [], []
            continue
        if is_comment(line, fields, width, numbered, len(tokens) > 0):
            continue
        if len(fields) != width:
            separator = "tabs" if tabs else "spaces"
            raise RowError(position, f"expected {width} columns separated by {separator}, found {len(fields)}")
        if quoted:
            fields = [unquoted(field) for field in fields]
        if numbered and not fields[id_column].isdigit():
            if not fields[id_column].replace("-", "").replace(".", "").isdigit():
                raise RowError(position, f"expected a token number, found {fields[id_column]!r}")
            continue  # A range of words, or an empty node.

        if len(token_columns) == 1:
            tokens.append(value(fields, token_columns[0]))
        else:
            tokens.append(tuple([value(fields, column) for column in token_columns]))
        if tag_column is not None:
            tags.append(value(fields, tag_column))
        positions.append(position)
    return sentences, tag_lists, positions
