"""Keywords by naive Bayes: learned, extracted, assigned from a vocabulary and scored."""

from .learning import learn_keywords
from .model import KeywordModel
from .settings import KeywordSettings
from .vocabulary import Term, Vocabulary, read_vocabulary

__all__ = [
    "KeywordModel",
    "KeywordSettings",
    "Term",
    "Vocabulary",
    "learn_keywords",
    "read_vocabulary",
]
