"""Key-phrase search, similarity, labels and keywords for Elasticsearch.

The public names are listed in `__init__.pyi`. Each is imported when it is first used, so that a
short command pays only for what it runs.
"""

import lazy_loader

__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
