"""PyTorch Geometric's `Data` and `HeteroData`, in and out."""
