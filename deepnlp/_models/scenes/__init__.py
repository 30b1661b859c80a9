"""Parsing of images into regions."""
