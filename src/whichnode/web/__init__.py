"""The labelling page and its JSON API. It only parses, calls `Project` and prints."""
