"""What the commands do with language models."""
