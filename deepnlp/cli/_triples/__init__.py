"""What the commands do with knowledge bases."""
