"""Graph neural networks on PyTorch Geometric. Only this package imports torch."""

from importlib.util import find_spec

from whichnode.errors import InputError

if not (find_spec("torch") and find_spec("torch_geometric")):
    raise InputError(
        'GCN, APPNP and GraphSAGE need PyTorch Geometric. In a clone of whichnode, run: pip install ".[gnn]"'
    )
