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


def near_field(m, x, points):
    """E and H outside the sphere, at points in units of 1/k, for the wave exp(iz) polarized along x."""
    degrees, a, b = coefficients(m, x)
    r = np.linalg.norm(points, axis=1)
    cosine, phi = points[:, 2] / r, np.arctan2(points[:, 1], points[:, 0])
    sine, zero = np.sqrt(1 - cosine**2), 0 * r
    polar = np.array([cosine * np.cos(phi), cosine * np.sin(phi), -sine])
    azimuthal = np.array([-np.sin(phi), np.cos(phi), zero])
    electric, magnetic = (np.outer(axis, np.exp(1j * points[:, 2])) for axis in np.eye(3)[:2])
    previous, angular = zero, zero + 1
    for n, a_n, b_n in zip(degrees, a, b, strict=True):
        tau = n * cosine * angular - (n + 1) * previous
        h = spherical_jn(n, r) + 1j * spherical_yn(n, r)
        slope = h / r + spherical_jn(n, r, derivative=True) + 1j * spherical_yn(n, r, derivative=True)
        radial = n * (n + 1) * sine * angular * h / r * points.T / r
        m_odd = h * (np.cos(phi) * angular * polar - np.sin(phi) * tau * azimuthal)
        m_even = -h * (np.sin(phi) * angular * polar + np.cos(phi) * tau * azimuthal)
        n_odd = np.sin(phi) * (radial + slope * tau * polar) + np.cos(phi) * slope * angular * azimuthal
        n_even = np.cos(phi) * (radial + slope * tau * polar) - np.sin(phi) * slope * angular * azimuthal
        weight = 1j**n * (2 * n + 1) / (n * (n + 1))
        electric += weight * (1j * a_n * n_even - b_n * m_odd)
        magnetic += weight * (1j * b_n * n_odd + a_n * m_even)
        previous, angular = angular, ((2 * n + 1) * cosine * angular - (n + 1) * previous) / n
    return electric.T, magnetic.T


def layered_efficiencies(indices, sizes):
    """Qext and Qabs of concentric layers, listed from the core outwards, by matching the fields at each surface."""
    x = sizes[-1]
    n = np.arange(1, int(x + 4 * x ** (1 / 3) + 6))

    def fields(m, size, electric):
        """The tangential fields of the regular and the outgoing solution, as a 2 x 2 matrix for each degree."""
        z = complex(m * size)
        j, dj, y, dy = (f(n, z, derivative=d) for f in (spherical_jn, spherical_yn) for d in (False, True))
        value, slope = np.array([j, j + 1j * y]), np.array([dj, dj + 1j * dy])
        return np.array([z * value, (value + z * slope) * (1 / m if electric else m)]).transpose(2, 0, 1)

    extinction = scattering = 0
    for electric in (True, False):
        amplitudes = np.tile([[1], [0]], (len(n), 1, 1))
        for inner, outer, size in zip(indices, [*indices[1:], 1], sizes, strict=True):
            amplitudes = np.linalg.solve(fields(outer, size, electric), fields(inner, size, electric) @ amplitudes)
        coefficient = -amplitudes[:, 1, 0] / amplitudes[:, 0, 0]
        extinction += 2 / x**2 * np.sum((2 * n + 1) * coefficient.real)
        scattering += 2 / x**2 * np.sum((2 * n + 1) * abs(coefficient) ** 2)
    return extinction, extinction - scattering


def pattern(m, x, degrees):
    """S11 at these scattering angles."""
    cosine = np.cos(np.radians(degrees))
    previous, angular, s1, s2 = 0 * cosine, 1 + 0 * cosine, 0, 0
    for n, a, b in zip(*coefficients(m, x), strict=True):
        tau, weight = n * cosine * angular - (n + 1) * previous, (2 * n + 1) / (n * (n + 1))
        s1, s2 = s1 + weight * (a * angular + b * tau), s2 + weight * (a * tau + b * angular)
        previous, angular = angular, ((2 * n + 1) * cosine * angular - (n + 1) * previous) / n
    return (abs(s1) ** 2 + abs(s2) ** 2) / 2
