"""What the workflow's rules run: each function reads its inputs and writes its outputs."""
