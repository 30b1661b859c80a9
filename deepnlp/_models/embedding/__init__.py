"""Vectors for words and for their senses."""
