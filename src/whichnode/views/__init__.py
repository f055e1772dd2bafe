"""The default basis: several views of each node, side by side. One kind of view a file."""

from whichnode.views.basis import Basis, default_basis

__all__ = ["Basis", "default_basis"]
