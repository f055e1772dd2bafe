"""The schema, and how it is inferred and kept."""
