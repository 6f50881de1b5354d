"""The PermLearn engine: `permutations`, `spectral`, and small real `examples` for both."""

from permlearn_core.convergence import Convergence
from permlearn_core.errors import InputError

__all__ = ["Convergence", "InputError"]
