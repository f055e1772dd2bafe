"""Sources of guesses beside the default basis, each trusted as far as the answers bear it out."""
