"""Annotations and trees as a table for a terminal, as CoNLL-U, as HTML and as SVG."""
