"""Edges that no process holds whole: a cluster reads their Parquet files, part by part.

The schema is inferred as ever, from a sample of the rows and from all the distinct ids.
"""
