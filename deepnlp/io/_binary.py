"""Files that are not text: a ZIP archive is opened, and the others are refused by name."""

from __future__ import annotations

import re
import tempfile
import zipfile
import zlib
from collections.abc import Iterable, Iterator

from deepnlp._base.errors import InputError

ZIP = b"PK\x03\x04"
FASTTEXT = b"\xba\x16\x4f\x2f"
SAFETENSORS = re.compile(rb'.{4}\0{4}\{"', re.DOTALL)  # The header's length, and its start.

_AS_TEXT = "save it as CSV or JSON Lines"
_KINDS = {
    rb"\xd0\xcf\x11\xe0": f"an Excel or Word file; {_AS_TEXT}",
    rb"PAR1\x15": f"a Parquet file; {_AS_TEXT}",
    rb"ARROW1\0|\xff{4}..\0\0": f"an Arrow file; {_AS_TEXT}",
    rb"SQLite format 3\0": f"an SQLite database; {_AS_TEXT}",
    rb"%PDF-\d": "a PDF file; save it as plain text",
    rb"\x93NUMPY": "a NumPy array; numpy.load reads it",
    rb"\x80[\x02-\x05]": "a Python pickle; export its data with the program that saved it",
    rb".{257}ustar[\0 ]": "a tar archive; unpack it first",
    rb"\x89PNG|\xff\xd8\xff|GIF8[79]a": "a picture",
    re.escape(FASTTEXT): "a fastText model; deepnlp convert imports it",
    SAFETENSORS.pattern: "a model in safetensors; give a file of data here",
}
_OFFICE_MEMBERS = {
    "xl/workbook.xml": f"an Excel workbook; {_AS_TEXT}",
    "word/document.xml": "a Word document; save it as plain text",
    "META-INF/manifest.xml": f"an OpenDocument spreadsheet or text; {_AS_TEXT}",
}


def refuse_known_binary(start: bytes, name: str) -> None:
    for signature, kind in _KINDS.items():
        if re.match(signature, start, re.DOTALL):
            raise InputError(f"{name} is a binary file, {kind}")


def _only_member(archive: zipfile.ZipFile, name: str) -> str:
    for member, kind in _OFFICE_MEMBERS.items():
        if member in archive.namelist():
            raise InputError(f"{name} is a binary file, {kind}")
    files = [item.filename for item in archive.infolist() if item.file_size > 0]
    files = [path for path in files if not re.search(r"(^|/)(\.|__MACOSX)", path)]
    if len(files) != 1:
        raise InputError(
            f"{name} is a ZIP archive of {len(files)} files ({', '.join(files[:5])}); "
            "unpack it, and give those that you want"
        )
    return files[0]


def unzip(blocks: Iterable[bytes], name: str, block_size: int) -> Iterator[bytes]:
    """The archive's one file. Its directory comes last, so a stream has to be kept on disk."""
    try:
        with tempfile.TemporaryFile() as copy:
            copy.writelines(blocks)
            with (
                zipfile.ZipFile(copy) as archive,
                archive.open(_only_member(archive, name)) as file,
            ):
                while block := file.read(block_size):
                    yield block
    except InputError:
        raise
    except (zipfile.BadZipFile, zlib.error, EOFError, OSError, RuntimeError, ValueError) as error:
        raise InputError(f"cannot read the ZIP archive {name}: {error}") from None
