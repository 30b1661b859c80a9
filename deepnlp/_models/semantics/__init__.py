"""Word senses and the meanings of clauses."""
