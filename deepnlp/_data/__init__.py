"""Values that readers and models share, and how they draw themselves."""
