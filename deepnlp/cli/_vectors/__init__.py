"""What the commands do with word vectors."""
