"""Autoencoders and sparse coding."""
