"""Readers and writers.

A reader takes a path or an open file, plain or compressed with gzip, bzip2, xz or zstd. Text is
UTF-8 unless ``encoding=`` says otherwise.
"""

import lazy_loader

# The names are listed in __init__.pyi, and each is imported when it is first used.
__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
