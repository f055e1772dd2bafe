"""The schema: its keys, its file, and how it is drafted from flags, tables and foreign keys."""
