"""Classifiers of texts and of rows of numbers."""
