"""Embeddings of knowledge bases."""
