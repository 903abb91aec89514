"""What the public names of `htrseg` do. Each command is a thin call to one of them."""
