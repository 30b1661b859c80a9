"""What the commands do with a recursive model."""
