"""The networks with which `hybrid` corrects BM3D: their design, their training and running them."""
