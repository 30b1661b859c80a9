"""What the commands do with a role labeller."""
