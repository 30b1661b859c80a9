# cython: boundscheck=False, wraparound=False, cdivision=True
"""The inner loop of the reader of word vectors."""

from cpython.conversion cimport PyOS_string_to_double
from cpython.unicode cimport PyUnicode_AsUTF8AndSize
from libc.math cimport isfinite

from deepnlp.io._columns import RowError


cdef inline bint is_space(char c):
    return c == b" " or c == b"\t"


cdef bint parse_plain(const char* text, Py_ssize_t size, float* out):
    """Digits with an optional sign and point. Up to 15 of them are exact in a double."""
    cdef bint negative = text[0] == b"-"
    cdef double digits = 0, scale = 0
    cdef Py_ssize_t i
    if size > 16 or size <= negative or text[size - 1] == b".":
        return False
    for i in range(negative, size):
        if b"0" <= text[i] <= b"9":
            digits = 10 * digits + (text[i] - 48)
            scale *= 10
        elif text[i] == b"." and scale == 0:
            scale = 1
        else:
            return False
    out[0] = (-digits if negative else digits) / (scale if scale else 1)
    return True


cdef bint parse_number(const char* text, Py_ssize_t size, float* out):
    cdef char* end
    if parse_plain(text, size, out):
        return True
    try:
        out[0] = PyOS_string_to_double(text, &end, NULL)
    except ValueError:
        return False
    return end == text + size and isfinite(out[0])


def parse_vectors(list lines, float[:, ::1] out):
    """Fills a row of `out` from the end of each line that is not blank, and returns the keys."""
    cdef list keys = []
    cdef Py_ssize_t dim = out.shape[1], position, column, start, end
    cdef const char* text
    for position in range(len(lines)):
        text = PyUnicode_AsUTF8AndSize(lines[position], &end)
        while end > 0 and is_space(text[end - 1]):
            end -= 1
        if end == 0:
            continue
        for column in range(dim - 1, -1, -1):
            start = end
            while start > 0 and not is_space(text[start - 1]):
                start -= 1
            if start == 0 or not parse_number(text + start, end - start, &out[len(keys), column]):
                raise RowError(position, f"expected a word and {dim} finite numbers")
            end = start
            while end > 0 and is_space(text[end - 1]):
                end -= 1
        keys.append(text[:end].decode("utf-8"))
    return keys
