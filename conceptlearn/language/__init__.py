"""`.concept` text to data sets. The way back is `str`: everything in `core` prints as such text.

`source` turns bytes into text; the `parser` turns text into `statements`, by the `grammar` or, for simple
facts, by the `fast_path`; the `builder` resolves and checks them one at a time; the `reader` runs the whole.
"""

import lazy_loader

__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
