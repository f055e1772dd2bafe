"""Data that comes with whichnode: real handwritten digits, and a generated catalogue that people can read."""
