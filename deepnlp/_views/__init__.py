"""An Annotation as a table for a terminal, as CoNLL-U, and as HTML."""
