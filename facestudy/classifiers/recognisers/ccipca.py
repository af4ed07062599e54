"""Weng, Zhang and Hwang's candid covariance-free update (2003), compiled. Import it lazily."""

import numba
import numpy as np

# Forgetting starts after this many faces; sooner, the past's weight could turn negative.
AMNESIA_FROM = 20
# What is left of a face below this share of its length is rounding error, not a new direction.
NEGLIGIBLE = 1e-4


@numba.njit(cache=True, nogil=True, fastmath={"reassoc", "contract"})
def _dot(a: np.ndarray, b: np.ndarray) -> float:
    total = a.dtype.type(0)
    for pixel in range(len(a)):
        total += a[pixel] * b[pixel]
    return total


@numba.njit(cache=True, nogil=True, fastmath={"reassoc", "contract"})
def update(
    vectors: np.ndarray,
    mean: np.ndarray,
    seen: int,
    faces: np.ndarray,
    running_mean: bool,
    amnesia: float,
) -> None:
    """Let each face in turn pull on the vectors, and on the mean if it is running, in place.

    Parameters
    ----------
    vectors : ndarray of shape (k, pixels)
        Estimates of the eigenvectors, each as long as its eigenvalue. Zeros are not yet started.
    mean : ndarray of shape (pixels,)
    seen : int
        How many faces came before.
    faces : ndarray of shape (n, pixels)
    """
    real = vectors.dtype.type
    squares, residual = np.empty(len(vectors), vectors.dtype), np.empty(len(mean), mean.dtype)
    # Rows are taken by index: Numba forgets that an iterated row is contiguous. It also compiles
    # loops over the pixels far sooner than array expressions.
    for index in range(len(vectors)):
        squares[index] = _dot(vectors[index], vectors[index])
    for row in range(len(faces)):
        face = faces[row]
        seen += 1
        for pixel in range(len(mean)):
            if running_mean:
                mean[pixel] += (face[pixel] - mean[pixel]) / real(seen)
            residual[pixel] = face[pixel] - mean[pixel]
        negligible = NEGLIGIBLE**2 * _dot(residual, residual)
        weight = (1 + (amnesia if seen > AMNESIA_FROM else 0.0)) / seen
        for index in range(len(vectors)):
            vector = vectors[index]
            if squares[index] == 0:
                # The update below with the residual as its own direction. Weng et al. start
                # from the bare residual, which makes the result depend on the pixels' unit.
                left = _dot(residual, residual)
                if left > negligible:
                    for pixel in range(len(vector)):
                        vector[pixel] = real(weight * np.sqrt(left)) * residual[pixel]
                    squares[index] = _dot(vector, vector)
                break
            keep = real(1 - weight)
            pull = real(weight * _dot(residual, vector) / np.sqrt(squares[index]))
            square = overlap = real(0)
            for pixel in range(len(vector)):
                moved = keep * vector[pixel] + pull * residual[pixel]
                vector[pixel] = moved
                square += moved * moved
                overlap += moved * residual[pixel]
            squares[index] = square
            explained = real(overlap / square)
            for pixel in range(len(vector)):
                residual[pixel] -= explained * vector[pixel]
