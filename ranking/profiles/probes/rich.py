"""Many levels and free text, as the catalogue's `RichColumns` shows them to a model."""

import re
from dataclasses import replace

import numpy as np
import pandas as pd
from scipy import sparse
from scipy.sparse.linalg import lsqr

from ranking.catalogue.parts.features import column_kind, inner_folds, level_means
from ranking.profiles.encoding import INDICATORS
from ranking.profiles.probes.sample import Sample
from ranking.tables.cells.tokens import tokenisation

# These bound the cost on any table.
_MAX_TEXTS = 5
_MAX_CHARACTERS = 2000


def enriched(sample: Sample) -> Sample | None:
    """With cross-fitted predictions from each such column. None if the table has none."""
    levels = [codes for codes in sample.encoded.codes.T if codes.max() >= INDICATORS]
    texts = [column for _, column in sample.frame.items() if column_kind(column) == "text"]
    if not levels and not texts:
        return None
    outputs = sample.outputs[:, 1:] if sample.outputs.shape[1] == 2 else sample.outputs
    words = [_weighted_words(column) for column in texts[:_MAX_TEXTS]]
    made = np.zeros((len(levels) + len(words), *outputs.shape))
    for train, held in inner_folds(sample.frame.index, sample.target, 5):
        centred = outputs[train] - outputs[train].mean(axis=0)
        for place, codes in enumerate(levels):
            made[place, held] = level_means(codes[train], centred, codes.max() + 1)[codes[held]]
        for place, matrix in enumerate(words, len(levels)):
            slopes = [lsqr(matrix[train], y, damp=1.4, iter_lim=10)[0] for y in centred.T]
            made[place, held] = matrix[held] @ np.column_stack(slopes)
    numbers = np.hstack([sample.encoded.numbers, *made])
    return replace(sample, encoded=replace(sample.encoded, numbers=numbers))


def _weighted_words(column: pd.Series) -> sparse.csr_array:
    """TF-IDF of whether each word occurs, with rows of unit length."""
    cells = [text[:_MAX_CHARACTERS].lower() for text in column.fillna("")]
    token = re.compile(tokenisation(cells)[0])
    texts = [dict.fromkeys(token.findall(text)) for text in cells]
    rows = np.repeat(np.arange(len(texts)), [len(words) for words in texts])
    codes, known = pd.factorize(np.array([word for words in texts for word in words], object))
    weights = 1 + np.log(len(texts) / np.bincount(codes)[codes])
    weights /= np.sqrt(np.bincount(rows, weights**2))[rows]
    return sparse.csr_array((weights, (rows, codes)), (len(texts), len(known) + 1))
