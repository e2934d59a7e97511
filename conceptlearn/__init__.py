"""Learn readable definitions from examples.

A name is imported when it is first used, so that a run loads only what it needs. `__init__.pyi` lists the names.
"""

import lazy_loader

__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
