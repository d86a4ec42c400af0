"""Linear probes: how well each factor can be read from an encoder's vectors."""

import numpy as np

from plurality.language.corpus import Integers
from plurality.language.crossplay import Vectors

FOLDS = 5
RIDGE = 1.0


def probe_accuracies(vectors: Vectors, labels: Integers) -> list[float]:
    """Each factor's cross-validated accuracy, by ridge regression on its one-hot labels."""
    centred = vectors - vectors.mean(axis=0, dtype=np.float64)
    spread = centred.std(axis=0)
    inputs = np.column_stack([centred / np.where(spread > 0, spread, 1), np.ones(len(vectors))])
    one_hot = [factor[:, None] == np.arange(factor.max() + 1) for factor in labels.T]
    targets = np.hstack(one_hot, dtype=np.float64)
    penalty = np.diag([RIDGE] * vectors.shape[1] + [0])  # none on the intercept
    gram, moments = inputs.T @ inputs + penalty, inputs.T @ targets

    predictions = np.empty_like(targets)
    for start in range(FOLDS):
        fold = slice(start, None, FOLDS)
        tested = inputs[fold]
        weights = np.linalg.solve(gram - tested.T @ tested, moments - tested.T @ targets[fold])
        predictions[fold] = tested @ weights
    by_factor = np.split(predictions, np.cumsum([block.shape[1] for block in one_hot])[:-1], axis=1)
    return [
        float(np.mean(scores.argmax(axis=1) == factor))
        for scores, factor in zip(by_factor, labels.T, strict=True)
    ]
