"""A folder for each family of models, as in src/core/models. What several share is here."""
