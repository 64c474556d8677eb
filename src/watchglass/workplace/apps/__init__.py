"""One module or package an app: its state, its background content and its tools."""
