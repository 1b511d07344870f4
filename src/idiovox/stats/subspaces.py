"""Linear algebra of speakers: how one speaker varies, and the main directions of a set of vectors."""

import numpy as np


def unit_length(vectors: np.ndarray) -> np.ndarray:
    return vectors / np.maximum(np.linalg.norm(vectors, axis=-1, keepdims=True), 1e-12)


def speaker_means(
    vectors: np.ndarray, speakers: np.ndarray, weights: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    """For each row of (n, d) vectors: its speaker's weighted mean, and its own share of that mean."""
    import scipy.sparse

    shares = (weights / (np.bincount(speakers, weights)[speakers] + 1e-9)).astype(np.float32)
    averaging = scipy.sparse.csr_array((shares, (speakers, np.arange(len(speakers)))))
    return (averaging @ vectors)[speakers], shares


def within_speaker(vectors: np.ndarray, speakers: np.ndarray) -> np.ndarray:
    """Deviations from each speaker's mean, scaled to the true variance. Speakers with one row give none."""
    means, shares = speaker_means(vectors, speakers, np.ones(len(speakers)))
    several = shares < 0.9
    return (vectors - means)[several] / np.sqrt(1 - shares[several, None])


def main_directions(rows: np.ndarray, count: int) -> tuple[np.ndarray, np.ndarray]:
    """The largest singular values of (n, d) rows and their (count, d) directions, by randomised iteration."""
    basis = np.random.default_rng(0).standard_normal((rows.shape[1], count + 20), np.float32)
    for _ in range(3):
        basis = np.linalg.qr(rows.T @ (rows @ basis))[0]
    _, sizes, directions = np.linalg.svd(rows @ basis, full_matrices=False)
    return sizes[:count], (directions @ basis.T)[:count]


def discriminants(within: np.ndarray, total: np.ndarray, *, count: int) -> np.ndarray:
    """A (d, count) map that evens out one speaker's variation and keeps what differs most between speakers."""
    variances, axes = np.linalg.eigh(within)
    whitening = axes / np.sqrt(np.maximum(variances, 0) + 0.1 * variances.mean())
    _, between = np.linalg.eigh(whitening.T @ (total - within) @ whitening)
    return (whitening @ between)[:, ::-1][:, :count]
