"""What several of the published strategies share."""
