"""Random search over a model's options."""
