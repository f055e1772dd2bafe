"""A table's columns as features: how each is read, and the fitted encoders that make groups of them."""
