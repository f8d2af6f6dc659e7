"""Periodic targets against transfer matrices, published codes, energy, reciprocity and their own supercells."""

import csv

import numpy as np
import pytest
from conftest import DATA, needs_mpi, needs_opencl

import aureole

with open(DATA / "periodic.tsv", newline="") as table:
    EXACT = {row["id"]: row for row in csv.DictReader(table, delimiter="\t")}

SPHERE = "-size 0.3 -lambda 0.6 -grid 10 -eps 9 -threads 1"


def shares(result, names="RTA"):
    return np.array([[section[name] for name in names] for section in result.record["results"].values()])


def orders(result):
    """The rows of orders.csv by side and order."""
    with open(result.folder / "orders.csv", newline="") as table:
        rows = list(csv.DictReader(table))
    return {(row.pop("side"), int(row["m"]), int(row["n"])): {k: float(v) for k, v in row.items()} for row in rows}


def jones(row):
    """Outgoing s and p, by incident s (Y) and p (X)."""
    return np.array([[row[f"{out}_{light}.r"] + 1j * row[f"{out}_{light}.i"] for light in "YX"] for out in "sp"])


def fields(result, polarization):
    numbers = result.table(f"NearField-{polarization}")[:, 4:16]
    return numbers[:, 0::2] + 1j * numbers[:, 1::2]


class Films:
    """A plane wave that falls on films, by transfer matrices. The top face is at z = 0, and lengths are in 1/k."""

    def __init__(self, indices, thicknesses, sine, polarization):
        self.eps, self.q, self.is_s = np.array(indices, complex) ** 2, indices[0] * sine, polarization == "Y"
        self.kappa = np.sqrt(self.eps - self.q**2)
        self.faces = -np.cumsum([0, *thicknesses])
        y = self.kappa / (1 if self.is_s else self.eps)
        self.waves = [np.array([1, 0j])]  # falling and rising, as they would be at z = 0
        for j in reversed(range(len(self.faces))):
            above, below = (
                np.array([[1, 1], [-y[i], y[i]]]) * np.exp(np.array([-1j, 1j]) * self.kappa[i] * self.faces[j])
                for i in (j, j + 1)
            )
            self.waves.insert(0, np.linalg.solve(above, below @ self.waves[0]))
        self.waves = np.array(self.waves) / self.waves[0][0]
        self.r, self.t = self.waves[0][1], self.waves[-1][0] * np.exp(-1j * self.kappa[-1] * self.faces[-1])
        self.reflectance, self.transmittance = abs(self.r) ** 2, abs(self.t) ** 2 * y[-1].real / y[0].real

    def field(self, x, z):
        """E and H, for a top medium of index 1."""
        j = np.sum(z < self.faces)
        total = np.zeros(6, complex)
        for u, sign in zip(self.waves[j], (-1, 1), strict=True):
            k, s = np.array([self.q, 0, sign * self.kappa[j]]), np.array([0, 1, 0])
            e = u * np.exp(1j * k @ [x, 0, z]) * (s if self.is_s else np.cross(s, k) / self.eps[j])
            total += [*e, *np.cross(k, e)]
        return total


@pytest.mark.parametrize("name", EXACT)
def test_defaults_meet_exact_values_within_their_stated_errors(run, name):
    case = EXACT[name]
    polarization, quantity = case["quantity"].split(".")
    section = run(f"{case['args']} -threads 1").record["results"][polarization]
    exact = float(case["exact"])
    tolerance = float(case["tolerance"]) * (1 if quantity in "RTA" else exact)
    assert abs(section[quantity] - exact) < min(tolerance, section["errors"][quantity])


@pytest.mark.parametrize(
    ("stack", "indices", "thicknesses"),
    [
        ("", [1, 2 + 0.1j, 1], [1]),
        ("-substrate 1.5 -layers 0.7 1.8 0.2", [1, 2 + 0.1j, 1.8 + 0.2j, 1.5], [1, 0.7]),
        ("-surf 0.63 3.5 0.1", [1, 2 + 0.1j, 1, 3.5 + 0.1j], [1, 0.13]),
        ("-surf -0.9 1.7 0 -layers 1.4 1.3 0", [1, 1.3, 2 + 0.1j, 1.7], [0.4, 1]),
    ],
)
def test_a_film_in_a_stack_has_the_transfer_matrices_powers(run, stack, indices, thicknesses):
    result = run(f"-shape box -size 1 -period 1 1 -m 2 0.1 -grid 40 -prop 0.6 0 -0.8 -eps 8 {stack}")
    exact = [Films(indices, thicknesses, 0.6, polarization) for polarization in "YX"]
    assert shares(result, "RT") == pytest.approx(np.array([[f.reflectance, f.transmittance] for f in exact]), abs=2e-4)


def test_amplitudes_have_their_phase_at_the_stacks_outer_faces(run):
    result = run("-shape box -size 1 -period 1 1 -m 2 0 -grid 40 -prop 0.6 0 -0.8 -substrate 1.5 -layers 0.7 1.8 0")
    rows, cosine = orders(result), 0.8
    for column, polarization in enumerate("YX"):
        exact = Films([1, 2, 1.8, 1.5], [1, 0.7], 0.6, polarization)
        # The film stands on the stack, so the incident and the reflected wave are continued through it.
        r, t = exact.r * np.exp(-2j * cosine), exact.t * np.exp(-1j * cosine) / (1.5 if column else 1)
        assert jones(rows["R", 0, 0])[:, column] == pytest.approx(r * np.eye(2)[column], abs=3e-4)
        assert jones(rows["T", 0, 0])[:, column] == pytest.approx(t * np.eye(2)[column], abs=3e-4)
        assert result.record["results"][polarization]["T0_phase"] == pytest.approx(np.angle(t, deg=True), abs=0.03)


@pytest.mark.parametrize("whole_cell", ["", "-store_dip_pol"])
def test_the_near_field_of_a_film(run, tmp_path, whole_cell):
    points = np.array([[x, 0.3, z] for x in (0.1, -7.3) for z in (9.1, 0.8, 0.2, -0.3, -0.8, -1.5, -6)])
    np.savetxt(tmp_path / "points", points)
    film = "-shape box -size 1 -period 1 1 -m 2 0.1 -grid 20 -prop 0.6 0 -0.8 -substrate 1.5 -layers 0.7 1.8 0.2"
    result = run(f"{film} -near_field points points {whole_cell} -threads 1")
    for polarization in "YX":
        exact = Films([1, 2 + 0.1j, 1.8 + 0.2j, 1.5], [1, 0.7], 0.6, polarization)
        expected = np.exp(-0.4j) * np.array([exact.field(x, z - 0.5) for x, _, z in points])
        assert fields(result, polarization) == pytest.approx(expected, abs=5e-3)


def test_the_orders_of_a_grating(run):
    rows = orders(run(EXACT["periodic-grating-five-orders"]["args"] + " -refine 0.002"))
    found = [rows["T", m, 0]["efficiency_Y"] for m in range(-2, 3)]
    assert found == pytest.approx([0.0325, 0.4278, 0.1543, 0.0281, 0.1369], abs=0.002)
    assert np.sin(np.radians(rows["R", -1, 0]["theta"])) == pytest.approx(0.6 - 0.3 / np.hypot(0.3, 1))


def random_target(seed):
    """A lattice, a body and a stack, by turns of each kind that has a path of its own."""
    random = np.random.default_rng(seed)
    a, b, shift = random.uniform(0.4, 0.7, 3)
    cell = [
        f"-period {a} {b}",
        f"-lattice {a} 0 {a / 2} {b}",
        f"-lattice {a} 0.05 {shift / 3} {b}",
        f"-period 1.1 {a + 1}",
    ]
    body = ["", "-shape prism 3 0.8 -rotate 20 0 0", "-shape cylinder 0.7 -scheme classic -pol rrc"]
    stack = [
        "",
        "-substrate 1.5",
        "-surf 0.2 1.4 0 -layers 0.2 2 0",
        "-surf 0.17 inf",
        "-surf -0.2 1.5 0 -layers 0.45 1.3 0",
    ]
    return f"{SPHERE} {cell[seed % 4]} {body[seed % 3]} {stack[seed % 5]}", random


@pytest.mark.parametrize("seed", range(12))
def test_energy_is_conserved_and_orders_are_reciprocal(run, seed):
    target, random = random_target(seed)
    target += f" -m {random.uniform(1.4, 2.5)} {random.uniform(0, 0.2)}"
    theta, phi = random.uniform(110, 175), random.uniform(0, 360)
    result = run(f"{target} -incidence {theta} {phi}")
    assert shares(result).sum(axis=1) == pytest.approx(1, abs=2e-6)
    order, there = max((key, row) for key, row in orders(result).items() if key[0] == "R")
    back = orders(run(f"{target} -incidence {180 - there['theta']} {there['phi'] + 180}"))[order]
    cosines = np.cos(np.radians([there["theta"], back["theta"]]))
    signs = np.array([[1, -1], [-1, 1]])  # s turns round with the wave, and p does not
    assert jones(there) * cosines[0] == pytest.approx(signs * jones(back).T * cosines[1], abs=2e-6)


def write_voxels(path, mask):
    np.savetxt(path, np.argwhere(mask), fmt="%d")


@pytest.mark.parametrize("scheme", ["accurate", "classic"])
@pytest.mark.parametrize(
    ("small", "large", "copies"),
    [
        ("-period 6 5", "-period 12 5", [(0, 0), (6, 0)]),
        ("-period 6 5", "-period 6 15", [(0, 0), (0, 5), (0, 10)]),
        ("-period 11 5", "-period 11 10", [(0, 0), (0, 5)]),  # no transform has the length 11
        ("-lattice 6 3 0 6", "-period 12 6", [(0, 0), (6, 3)]),
        ("-period 6", "-period 12", [(0, 0), (6, 0)]),
    ],
)
def test_doubling_the_cell_changes_nothing(run, tmp_path, scheme, small, large, copies):
    mask = np.random.default_rng(1).random((6, 5, 4)) < 0.7
    write_voxels(tmp_path / "one", mask)
    np.savetxt(tmp_path / "all", np.vstack([np.argwhere(mask) + [x, y, 0] for x, y in copies]), fmt="%d")
    common = f"-lambda 9 -dpl 9 -m 1.8 0.1 -prop 0.3 0.4 -1 -surf 2 1.5 0 -eps 9 -scheme {scheme} -threads 1"
    one, many = run(f"-shape read one {small} {common}"), run(f"-shape read all {large} {common}")
    assert len(copies) * shares(one, ["Cext", "Cabs"]) == pytest.approx(shares(many, ["Cext", "Cabs"]), rel=2e-5)


def test_point_dipoles_have_the_sum_over_their_images(run, tmp_path):
    """A chain, whose direct sum converges under a smooth window."""
    cells = np.argwhere(np.random.default_rng(2).random((3, 3, 2)) < 0.8)
    np.savetxt(tmp_path / "cells", cells, fmt="%d")
    result = run("-shape read cells -period 3.7 -lambda 7 -dpl 7 -m 1.6 0.1 -pol rrc -prop 0.6 0 0.8 -eps 10")
    k, eps, images = 2 * np.pi / 7, (1.6 + 0.1j) ** 2, np.arange(-400, 401)
    r = (cells[:, None] - cells)[:, :, None] - images[:, None] * [3.7, 0, 0]
    d = np.linalg.norm(r, axis=-1)
    d = np.where(d > 0, d, 1e30)[..., None, None]
    dyad = r[..., None] * r[..., None, :] / d**2
    green = np.exp(1j * k * d) / d * (k**2 * (np.eye(3) - dyad) + (1j * k * d - 1) / d**2 * (np.eye(3) - 3 * dyad))
    summed = np.einsum("ijnab,n->iajb", green, np.exp(0.6j * k * 3.7 * images - (images / 150) ** 4))
    per_alpha = 4 * np.pi / 3 * (eps + 2) / (eps - 1) - 2j * k**3 / 3
    light = (np.exp(1j * k * cells @ [0.6, 0, 0.8])[:, None] * [0, 1, 0]).ravel()
    dipoles = np.linalg.solve(per_alpha * np.eye(cells.size) - summed.reshape(cells.size, -1), light)
    assert result["Cext"] == pytest.approx(4 * np.pi * k * np.vdot(light, dipoles).imag, rel=1e-6)


def test_a_wire_on_a_film_absorbs_as_the_middle_of_a_long_one(run):
    common = "-lambda 0.6 -m 2 0.8 -prop 0.3 0.4 -1 -substrate 1.5 -layers 0.1 1.9 0.3 -threads 1 -boundary smooth"
    endless = run(f"-shape box -size 0.1 -grid 6 -period 0.1 {common}")
    short, long = (run(f"-shape box {1 / n} {1 / n} -size {n / 10} -grid {6 * n} {common}") for n in (20, 40))
    assert (shares(long, ["Cabs"]) - shares(short, ["Cabs"])) / 20 == pytest.approx(shares(endless, ["Cabs"]), rel=0.02)


@pytest.mark.parametrize("stack", ["", "-substrate 1.5"])
def test_a_rayleigh_anomaly_is_the_limit_of_its_neighbours(run, stack):
    common = f"{SPHERE} -m 2 0 -prop 0 0 -1 {stack}"
    at, near = (run(f"{common} -period {period} {period}") for period in (0.6, 0.5999997))
    assert not at.fallbacks
    assert shares(at) == pytest.approx(shares(near), abs=1e-3)
    assert shares(at).sum() == pytest.approx(1, abs=1e-6)


@pytest.mark.parametrize("light", ["-prop 0 0 1", "-prop 0 0 -1 -substrate 1.5", "-prop 0.3 0 1", "-prop 0.3 0.2 1"])
def test_symmetry_saves_work_and_changes_no_order(run, light):
    common = f"{SPHERE} -m 2 0.1 -period 0.9 0.9 {light}"
    with_symmetry, without = run(common), run(f"{common} -sym no")
    assert with_symmetry.record["inputs"]["solver"].startswith("cocr")
    found, expected = orders(with_symmetry), orders(without)
    assert found.keys() == expected.keys()
    for order, row in expected.items():
        assert found[order] == pytest.approx(row, abs=1e-7)


@pytest.mark.parametrize("method", ["-iter qmr", "-iter cgnr", "-iter bicgstab", "-precond none"])
def test_every_kind_of_solver_serves_oblique_light(run, method):
    common = f"{SPHERE} -m 1.5 0.1 -period 0.5 0.4 -prop 0.3 0.2 -1 -substrate 1.5"
    assert shares(run(f"{common} {method}")) == pytest.approx(shares(run(common)), abs=1e-7)


@pytest.mark.parametrize("periods", ["0.5 0.45", "0.5 0.42 -substrate 1.5"], ids=["odd", "even"])
def test_opposite_planes_share_their_work_and_change_no_step(run, periods):
    """`-opt mem` does not fold, so only the products keep the field symmetric. The library takes every plane."""
    common = f"-shape cylinder 0.5 {SPHERE} -m 3.65 0.005 -period {periods} -opt mem -precision double"
    paired, plain = run(common), run(f"{common} -fft library")
    assert not paired.fallbacks and shares(paired) == pytest.approx(shares(plain), abs=1e-7)
    assert paired.log.count("RE_") < 1.2 * plain.log.count("RE_")


CELLS = ["-period 0.45 0.6", "-lattice 0.6 0 0.3 0.52 -prop 0.3 0.2 -1 -substrate 1.5", "-period 0.5 -prop 0.5 0.3 0.8"]


@pytest.mark.parametrize("cell", CELLS)
@pytest.mark.parametrize(
    ("options", "ranks"),
    [
        ("-fft library", None),
        ("-isa baseline", None),
        pytest.param("", 3, marks=needs_mpi),
        pytest.param("-backend opencl", None, marks=needs_opencl),
    ],
)
def test_back_ends_agree(run, cell, options, ranks):
    common = f"{SPHERE} -m 2 0.1 {cell}"
    other, usual = run(f"{common} {options}", ranks=ranks), run(f"{common} -backend cpu")
    assert not other.fallbacks
    assert shares(other, ["Cext", "Cabs"]) == pytest.approx(shares(usual, ["Cext", "Cabs"]), rel=1e-6)


@needs_opencl
def test_a_devices_library_of_transforms_takes_a_period(run):
    test_back_ends_agree(run, CELLS[1], "-backend opencl -fft library", None)


@pytest.mark.parametrize("job", ["-grid 10 -eps 8", "-grid 8 -eps 8 -sweep incidence 150 180 5", "-refine 0.02 -eps 8"])
def test_a_stopped_run_resumes_and_only_with_its_own_periods(run, job):
    common = f"-size 0.3 -lambda 0.6 -m 2 0.1 -substrate 1.5 -threads 1 -netcdf {job}"
    problem = f"{common} -period 0.45 0.5"
    assert run(f"{problem} -chpoint 1e-6").record["status"] == "stopped"
    assert "checkpoint" in run(f"{common} -period 0.45 0.55 -chp_load", status=1).stderr
    assert run(f"{problem} -chpoint 1e-6 -chp_load").record["status"] == "stopped"
    resumed, whole = run(f"{problem} -chp_load"), run(problem)
    assert "resuming from the checkpoint" in resumed.log
    found, right = (aureole.load(each.folder) for each in (resumed, whole))
    for name in ("R_Y", "T_X", "order_efficiency"):
        assert found[name] == pytest.approx(right[name], abs=1e-6, nan_ok=True)


def test_a_sweep_equals_its_points(run):
    common = "-shape cylinder 0.8 -period 0.5 0.5 -m 2.5 0 -grid 10 -eps 8 -substrate 1.5 -threads 1"
    sweep = run(f"{common} -size 0.3 0.5 -lambda 0.6 0.9 -sweep angle list 150 180 -incidence @angle")
    table = np.genfromtxt(sweep.folder / "spectrum.csv", delimiter=",", names=True)
    every_order = np.genfromtxt(sweep.folder / "orders.csv", delimiter=",", names=True, dtype=None, encoding=None)
    for row in table:
        point = run(f"{common} -size {row['size']} -lambda {row['lambda']} -incidence {row['angle']}")
        assert [row["R_Y"], row["T0_phase_Y"]] == pytest.approx([point["R"], point["T0_phase"]], abs=1e-5)
        own = every_order[np.all([every_order[name] == row[name] for name in ("size", "lambda", "angle")], axis=0)]
        assert len(own) == len(orders(point))
        assert own["efficiency"].sum() == pytest.approx(1, abs=1e-6)


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ("-period 1 1", "needs -size"),
        ("-size 1 -period 0 0", "must be positive"),
        ("-size 1 -lattice 1 1 2 2", "parallel"),
        ("-size 1 -period 2 -lattice 2 0 0 2", "only one of"),
        ("-size 300 -period 0.5 0.5", "same unit"),
        ("-size 1 -period 1e5 1e5", "same unit"),
        ("-size 1 -period 2 2 -prop 1 0 0", "along the periods"),
        ("-size 1 -period 2 -prop 1 0 0", "along the periods"),
        ("-size 1 -period 2 2 -orient avg", "average"),
        ("-size 1 -period 2 2 -beam lminus 3", "-beam"),
        ("-size 1 -period 2 2 -asym", "orders"),
        ("-size 1 -period 2 2 -substrate 1.5 0.1 0 -prop 0 0 1", "absorbs"),
        ("-shape box -size 1 -lattice 0.9 0.0123 0.31 0.9", "touch"),
        ("-shape read cells -dpl 10 -lambda 10 -period 2 5", "overlap"),
    ],
)
def test_what_is_no_periodic_target_is_refused(run, tmp_path, arguments, message):
    write_voxels(tmp_path / "cells", np.ones((3, 3, 3)))
    assert message in run(arguments, status=1).stderr


def test_python_takes_periods_and_reads_orders(tmp_path):
    problem = {"size": 0.3, "wavelength": 0.6, "m": 2, "grid": 8, "prop": (0.3, 0, 1)}
    solved = aureole.solve(period=(0.5, 0.7), dir=tmp_path / "out", **problem)
    assert solved["order_efficiency_Y"].sum(axis=-1) == pytest.approx([solved["R_Y"], solved["T_Y"]])
    assert aureole.solve(lattice=(0.5, 0, 0.5, 0.7), **problem)["R"] == pytest.approx(solved["R"], abs=1e-6)
    for table in (solved.table("orders"), aureole.load(tmp_path / "out").table("orders")):
        assert table["efficiency"][table["side"] == 0].sum() == pytest.approx(solved["R"])
