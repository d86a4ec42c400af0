"""Entropy and mutual information of observed frequencies, in bits."""

import numpy as np

from plurality.language.corpus import Integers


def entropy(codes: Integers) -> float:
    """
    >>> entropy(np.array([0, 0, 1, 2]))
    1.5
    """
    counts = np.unique_counts(codes).counts
    return float(counts @ np.log2(len(codes) / counts)) / len(codes)


def information(codes: Integers, labels: Integers) -> float:
    """
    >>> information(np.array([0, 0, 1, 2]), np.array([0, 0, 1, 1]))
    1.0
    """
    joint = codes.astype(np.int64) * (int(labels.max()) + 1) + labels
    return max(0.0, entropy(codes) + entropy(labels) - entropy(joint))
