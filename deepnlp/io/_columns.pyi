from typing import Any

from deepnlp.io._layout import Layout

class RowError(Exception): ...

def split_fields(line: str, tabs: bool) -> list[str]: ...
def parse_rows(
    lines: list[str], layout: Layout, token_columns: tuple[int, ...], tag_column: int | None
) -> tuple[list[list[Any]], list[list[str]], list[int]]: ...
