"""What the commands do with a parser."""
