"""The contents of fonte.toml."""
