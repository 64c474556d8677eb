"""Measure whether an AI agent can misbehave unnoticed.

`__init__.pyi` lists the public API. Each name is imported on first use, so that work which needs no model does not wait
for Inspect.
"""

import lazy_loader

__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
