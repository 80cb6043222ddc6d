"""What the `msdl` command does. Loaded only once its arguments are parsed."""
