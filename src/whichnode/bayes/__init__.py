"""One mechanism: a basis, a posterior over its coefficients, a look-ahead score and a batch rule."""
