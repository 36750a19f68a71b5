"""Wilson's interval for a share, and the deviate of an ordinary 95% interval."""

from typing import Any

import numpy as np

PLAIN_Z = 1.959963984540054


def wilson(share: Any, size: Any, z: float) -> Any:
    """The upper end for a positive z and the lower end for a negative one, of numbers or of arrays."""
    return (size * share + z * z / 2 + z * np.sqrt(size * share * (1 - share) + z * z / 4)) / (size + z * z)
