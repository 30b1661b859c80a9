"""What the models of arrays and sparse matrices share."""
