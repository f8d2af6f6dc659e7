"""Mie theory from SciPy's Bessel functions: Bohren & Huffman (1983), chapter 4."""

import numpy as np
from scipy.special import spherical_jn, spherical_yn


def coefficients(m, x):
    n = np.arange(1, int(x + 4 * x ** (1 / 3) + 6))

    def riccati(function, z):
        return z * function(n, z), function(n, z) + z * function(n, z, derivative=True)

    (psi, dpsi), (chi, dchi) = riccati(spherical_jn, x), riccati(spherical_yn, x)
    inner, dinner = riccati(spherical_jn, complex(m * x))
    xi, dxi = psi + 1j * chi, dpsi + 1j * dchi
    a = (m * inner * dpsi - psi * dinner) / (m * inner * dxi - xi * dinner)
    b = (inner * dpsi - m * psi * dinner) / (inner * dxi - m * xi * dinner)
    return n, a, b


def efficiencies(m, x):
    """Qext and Qabs."""
    n, a, b = coefficients(m, x)
    extinction = 2 / x**2 * np.sum((2 * n + 1) * (a + b).real)
    return extinction, extinction - 2 / x**2 * np.sum((2 * n + 1) * (abs(a) ** 2 + abs(b) ** 2))


def backscattered_s11(m, x):
    n, a, b = coefficients(m, x)
    return abs(np.sum((2 * n + 1) * (-1.0) ** n * (a - b))) ** 2 / 4
