"""What the commands do with pairs: of sentences, and of mentions in one sentence."""
