"""The views of a node that make up the default basis. Only the first use of a graph imports this."""
