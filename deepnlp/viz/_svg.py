from deepnlp._base.public import public
from deepnlp.io._files import Source, write_text


@public("deepnlp.viz")
class SVG(str):
    """The text of a picture."""

    def save(self, path: Source) -> None:
        write_text(path, self, "utf-8")

    def _repr_svg_(self) -> str:
        return str(self)
