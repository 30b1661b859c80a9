"""What the commands do with a text classifier."""
