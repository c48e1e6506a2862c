"""Keywords by naive Bayes: learned, extracted, assigned from a vocabulary and scored."""

from .learning import learn_keywords
from .model import KeywordModel
from .settings import KeywordSettings

__all__ = [
    "KeywordModel",
    "KeywordSettings",
    "learn_keywords",
]
