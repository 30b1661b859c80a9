"""Paraphrase detection."""
