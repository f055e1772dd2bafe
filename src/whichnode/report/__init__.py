"""HTML files that need nothing else: what all reports share, and the sections of a project's."""
