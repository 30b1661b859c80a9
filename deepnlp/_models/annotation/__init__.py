"""Pipelines of several models."""
