"""What people read: a record's keywords by naive Bayes, and in `terms` a collection's terms."""

from .learning import learn_keywords
from .model import KeywordModel
from .settings import KeywordSettings

__all__ = [
    "KeywordModel",
    "KeywordSettings",
    "learn_keywords",
]
