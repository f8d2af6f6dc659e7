"""Draw problems with exact answers, for bench/defaults.py: layered spheres, and pairs of spheres.

The answers come from two packages of PyPI: scattnlay (Mie series) and treams (multipoles with translation theorems).
"""

import argparse
import random
import sys
from collections.abc import Iterator

import numpy as np
import treams  # type: ignore[import-not-found]
from scattnlay import scattnlay  # type: ignore[import-not-found]

DIELECTRICS = (
    1.2 + 0.002j,
    1.33,
    1.45,
    1.55 + 0.005j,
    1.6 + 0.05j,
    1.78 + 0.003j,
    1.9 + 0.7j,
    2.4 + 0.01j,
    3.6 + 0.02j,
)
HOSTS = (1.0, 1.0, 1.333)
Answers = dict[str, float]


def metal(draw: random.Random) -> complex:
    """Gold, silver and aluminium lie in this range between the ultraviolet and the near infrared."""
    return complex(round(draw.choice((0.05, 0.15, 0.3, 0.6)) * draw.uniform(1, 1.5), 3), round(draw.uniform(1.9, 6), 3))


def layered_answers(sizes: list[float], indices: list[complex]) -> Answers:
    """The layers go from the core outwards."""
    _, qext, _, qabs, qbk, _, g, *_ = scattnlay(np.array(sizes), np.array(indices, dtype=complex))
    return {"Qext": qext, "Qabs": qabs, "g": g, "Qbk": qbk}


def pair_answers(size: float, index: complex, spacing: float, degree: int) -> Answers:
    """For light across the pair's axis, polarized along it. The wavenumber is 1."""
    sphere = treams.TMatrix.sphere(degree, 1, size, [treams.Material(index**2), treams.Material()])
    pair = treams.TMatrix.cluster([sphere] * 2, [[0, 0, -spacing * size], [0, 0, spacing * size]]).interaction.solve()
    light = treams.plane_wave([1, 0, 0], [0, 0, 1], k0=1, material=treams.Material(), poltype=pair.poltype)
    scattering, extinction = pair.xs(light.expand(pair.basis))
    area = np.pi * (size * 2 ** (1 / 3)) ** 2
    return {"Qext": extinction / area, "Qabs": (extinction - scattering) / area}


def words(indices: list[complex]) -> str:
    return " ".join(f"{complex(m).real:g} {complex(m).imag:g}" for m in indices)


def layered_sphere(draw: random.Random) -> tuple[str, str, Answers]:
    layers, host = draw.choice((1, 1, 2, 2, 3)), draw.choice(HOSTS)
    indices = draw.sample(DIELECTRICS, layers)  # from the outside inwards
    has_metal = draw.random() < 0.45
    if has_metal:
        indices[draw.randrange(layers)] = metal(draw)
    else:
        host = 1
    densest = max(complex(m).real for m in indices)
    size = round(draw.uniform(0.15, 1) if has_metal else np.exp(draw.uniform(np.log(0.5), np.log(14))) / densest, 3)
    ratios = [1.0, round(draw.uniform(0.55, 0.88), 2), round(draw.uniform(0.25, 0.45), 2)][:layers]
    shape = " ".join([("sphere", "coated", "onion")[layers - 1], *map(str, ratios[1:])])
    answers = layered_answers([host * size * r for r in ratios[::-1]], [m / host for m in indices[::-1]])
    options = f"-shape {shape} -eq_rad {size} -m {words(indices)} -mhost {host} -asym -derived"
    return options, "Y", answers


def sphere_pair(draw: random.Random) -> tuple[str, str, Answers]:
    has_metal = draw.random() < 0.5
    index = metal(draw) if has_metal else complex(draw.choice(DIELECTRICS))
    size = round(draw.uniform(0.15, 0.6) if has_metal else draw.uniform(0.5, 3) / index.real, 3)
    spacing = round(draw.uniform(1.12, 1.5), 2)
    answers, coarser = (pair_answers(size, index, spacing, degree) for degree in (12, 10))
    if abs(coarser["Qext"] / answers["Qext"] - 1) > 5e-4:
        return sphere_pair(draw)
    return f"-shape bisphere {spacing} -size {2 * size:g} -m {words([index])} -prop 1 0 0", "X", answers


def rows(seed: int, count: int) -> Iterator[str]:
    draw = random.Random(seed)
    yield "id\tgroup\targs\tquantity\texact\ttolerance"
    for number in range(count):
        group, make = ("pair", sphere_pair) if number % 3 == 2 else ("layered", layered_sphere)
        options, light, answers = make(draw)
        for name, value in answers.items():
            if name != "Qabs" or value > 1e-9 * answers["Qext"]:
                tolerance = 0.03 if name == "Qbk" else 0.01
                yield f"{group}-{seed}-{number}\t{group}\t{options}\t{light}.{name}\t{value:.7g}\t{tolerance}"


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("seed", type=int)
    parser.add_argument("count", type=int)
    arguments = parser.parse_args()
    sys.stdout.writelines(row + "\n" for row in rows(arguments.seed, arguments.count))
