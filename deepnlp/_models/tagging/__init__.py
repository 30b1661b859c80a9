"""Taggers of tokens and spans."""
