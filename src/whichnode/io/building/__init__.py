"""From a complete schema to a graph: ids, features, relations, and the screen for leaked labels."""
