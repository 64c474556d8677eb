"""Questions beyond the main task. Each is self-contained, and only the commands and the plugin import it."""
