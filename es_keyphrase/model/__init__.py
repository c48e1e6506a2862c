"""One immutable, versioned value that holds all that was learned, and how it is learned."""

from ..mining.settings import Curation
from .answers import Hits
from .learning import learn
from .model import Model, is_model_file
from .reading import Reading
from .sampling import balanced_sample
from .settings import Settings

__all__ = [
    "Curation",
    "Hits",
    "Model",
    "Reading",
    "Settings",
    "balanced_sample",
    "is_model_file",
    "learn",
]
