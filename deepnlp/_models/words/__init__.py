"""What the models that read words share."""
