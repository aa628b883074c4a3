"""Makes what users install. `./dev package` runs it; docs/install.md describes the results."""
