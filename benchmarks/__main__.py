"""The one benchmark command: `python -m benchmarks NAME [OPTIONS]` runs `main` of the module NAME."""

import ast
import sys
from importlib import import_module
from pathlib import Path


def catalogue():
    """{name: summary} of the modules here that have a `main`, found without importing them."""
    trees = {
        file.stem: ast.parse(file.read_text()) for file in sorted(Path(__file__).parent.glob("[a-z]*.py"))
    }
    return {
        name: ast.get_docstring(tree).splitlines()[0]
        for name, tree in trees.items()
        if any(isinstance(node, ast.FunctionDef) and node.name == "main" for node in tree.body)
    }


if __name__ == "__main__":
    benchmarks = catalogue()
    if len(sys.argv) < 2 or sys.argv[1] not in benchmarks:
        listing = "\n".join(f"  {name:12}{summary}" for name, summary in benchmarks.items())
        sys.exit(f"usage: python -m benchmarks NAME [OPTIONS]\n\n{listing}")
    import_module(f"benchmarks.{sys.argv.pop(1)}").main()
