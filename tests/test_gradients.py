"""Gradients against central differences of whole runs, and against Mie theory."""

import importlib
import pickle
import re
import runpy
import sys

import mie
import numpy as np
import pytest
import scipy.optimize
import torch_stand_in
from conftest import ROOT, needs_mpi, needs_opencl

import aureole

pytestmark = pytest.mark.filterwarnings("ignore::aureole.RunWarning")

EXACT = {"eps": 10, "threads": 1, "wavelength": 0.6}
POINTS = np.array([[0.013, -0.021, 0.017], [0.16, 0.052, -0.031], [0.02, 0.11, 0.21], [0.9, -0.6, 1.2]])
GLASS = {"surf": (0.15, 1.5), "prop": (0.3, 0.2, -0.9)}
FILMS = {"surf": (0.15, 1.5), "layers": [(0.05, 2.1), (0.02, 0.3 + 3j)], "prop": (0.2, 0, 1)}
ARRAY = {"period": (0.7, 0.65), "prop": (0.3, 0.1, -0.9)}
DIPOLE = {"beam": "dipole", "beam_center": (0.05, 0.02, 0.22), "prop": (1, 0, 1)}

# Each has the keywords of a run, and results that it gives.
CASES = {
    "cross sections": ({"prop": (1, 2, 3), "polarization": (1, 1j)}, "Cext Cabs_X Csca_Y Cext_P Qabs"),
    "integrals": ({"asym": True, "derived": True, "orient": (10, 40, 20)}, "Csca g albedo Cbk_Y depolarization"),
    "classic": ({"scheme": "classic", "prop": (1, 2, 3), "near_field": ("points", POINTS)}, "Cext Cabs E2_Y"),
    "matrices": ({"scat_matr": "both", "ntheta": 6, "prop": (1, 0, 2)}, "mueller ampl"),
    "host": ({"mhost": 1.2, "beam": ("barton5", 0.8), "beam_center": (0.1, 0, 0)}, "Cext_Y Cabs"),
    "fields": ({"near_field": ("points", POINTS)}, "E_Y H_Y E2_Y H2_Y"),
    "field map": ({"near_field": ("plane", "y", 0.011, 0.3, 7)}, "E2_Y H_Y"),
    "decay": (DIPOLE | {"collect": ("up", 0, 0.8)}, "decay_total decay_radiative decay_nonradiative decay_collected"),
    "substrate": (
        GLASS | {"scat_matr": "muel", "ntheta": 5, "collect": ("down", 0, 1.3)},
        "Cext Cabs Csca Ccollect mueller",
    ),
    "fields on glass": (GLASS | {"near_field": ("points", POINTS)}, "E_Y H_Y"),
    "films": (FILMS | {"collect": ("up", 0.2, 0.9)}, "Cext_X Csca_Y Ccollect"),
    "decay on glass": (GLASS | DIPOLE, "decay_total_Y decay_radiative_Y"),
    "hologram": ({"image": ("hologram", 0.9, 0.1, 9), "defocus": (0.5, -0.2), "prop": (0.2, 0, 1)}, "image image_Y"),
    "phase": ({"image": ("phase", 0.7, 0.2, 6), "orient": (10, 40, 20)}, "image_field_X"),
    "iscat": (GLASS | {"image": ("iscat", 0.8, 0.1, 8), "prop": (0, 0, -1)}, "image_X"),
    "pupil": (GLASS | {"image": ("pupil", 1.2, 7, "down")}, "image"),
    "orders": (ARRAY, "R T_Y A_X R0 T0_phase_Y order_efficiency order_amplitude_X Csca"),
    "orders on films": (ARRAY | FILMS, "R_Y T A_layers specular_X"),
    "periodic fields": (ARRAY | FILMS | {"near_field": ("points", POINTS * [1, 1, -1])}, "E_Y H_X"),
    "one period": ({"period": 0.5, "prop": (0.3, 0.1, 0.9), "near_field": ("points", POINTS)}, "Cext Cabs E_X"),
    "sweep": ({"wavelength": [0.5, 0.6, 0.7], "scat_matr": "muel", "ntheta": 3}, "Cabs Qext_Y mueller"),
    "listed": ({"orient": ("list", [[0, 20, 30], [50, 100, 10]]), "ntheta": 3}, "Cext Qabs mueller"),
}


def step_for(keywords):
    return 7e-4 if "image" in keywords else 1e-4  # pixels are summed in single precision


def random_like(generator, values):
    shape = np.shape(values)
    return generator.normal(size=shape) + (1j * generator.normal(size=shape) if np.iscomplexobj(values) else 0)


def compare(solve, gradient_along, names, step, tolerance, seed=1):
    """Each array is summed with random weights. `gradient_along` gives a result's slope in the direction of `solve`."""
    generator = np.random.default_rng(seed)
    ahead, behind, result = solve(step), solve(-step), solve(0)
    for name in names.split():
        weights = random_like(generator, result[name])
        terms = np.nan_to_num((np.conj(weights) * (ahead[name] - behind[name])).real) / (2 * step)
        own_axes = tuple(range(len(result.swept), np.ndim(terms)))
        expected, typical = terms.sum(axis=own_axes), np.sqrt(np.square(terms).sum(axis=own_axes))
        assert np.all(expected != 0)
        error = abs(gradient_along(result, {name: weights}) - expected)
        assert np.all(error < tolerance * np.maximum(abs(expected), typical)), name  # the terms may cancel by chance


@pytest.mark.parametrize("case", CASES)
def test_the_index_of_each_cell(case):
    keywords, names = CASES[case]
    generator = np.random.default_rng(2)
    m = 2 + 0.3 * generator.random((5, 4, 6)) + 0.2j * generator.random((5, 4, 6))
    direction = random_like(generator, m)

    def solve(shift):
        return aureole.solve(**EXACT | {"m": m + shift * direction, "size": 0.2, "scheme": "accurate"} | keywords)

    def along(result, terms):
        return (np.conj(result.gradient(terms, wrt="m")) * direction).real.sum(axis=(-3, -2, -1))

    compare(solve, along, names, step_for(keywords), 1e-4)


COATED = {"shape": ("coated", 0.6), "grid": 6, "size": 0.2, "m": [1.6 + 0.1j, 2.4 + 0.05j], "boundary": "smooth"}


@pytest.mark.parametrize("case", CASES)
def test_materials_size_and_wavelength(case):
    keywords, names = CASES[case]
    base = EXACT | COATED | keywords | ({"boundary": None} if case == "classic" else {})
    direction = np.array([0.7 - 0.4j, -0.5 + 0.9j])
    growth = 0 if "period" in base else 0.1  # there the size changes the shape in its cell

    def solve(shift):
        wavelength = np.add(base["wavelength"], 0.2 * shift).tolist()
        varied = {"m": list(base["m"] + shift * direction), "size": 0.2 + growth * shift, "wavelength": wavelength}
        return aureole.solve(**base | varied)

    def along(result, terms):
        found = result.gradient(terms, wrt=["materials", "wavelength", *["size"] * (growth > 0)])
        return (
            (np.conj(found["materials"]) @ direction).real + growth * found.get("size", 0) + 0.2 * found["wavelength"]
        )

    # An image has an error of 1e-5, which changes with the size and the wavelength.
    compare(solve, along, names, step_for(keywords), 1e-3 if "image" in keywords else 1e-4)


@pytest.mark.parametrize("case", [case for case in CASES if case not in ("classic", "field map")])
def test_a_shapes_argument(case):
    """The two that are left out have a staircase, and points on the moving surface."""
    keywords, names = CASES[case]
    names = names.replace("depolarization", "")  # it is so faint that the boundary's ripple is 4% of its slope
    body = {"grid": 8, "size": 0.2, "m": 1.8 + 0.1j, "boundary": "smooth", "eps": 6}
    on_one_grid = aureole.Objective(lambda x: EXACT | body | keywords | {"shape": ("ellipsoid", 0.8, x[0])}, "Cext")

    def solve(shift):
        on_one_grid.values([1.15 + shift])
        return on_one_grid.result

    compare(solve, lambda result, terms: result.gradient(terms, wrt="shape")[..., 1], names, 0.025, 0.02)


SMALL = EXACT | {"size": 0.08, "grid": 6, "m": 2 + 0.1j, "scat_matr": "none"}
GYROTROPIC = np.array([[0, 1j, 0], [-1j, 0, 0], [0, 0, 0]])

# For each: the keywords as a function of a number, that number, a result, the step of its difference and a tolerance.
NUMBERS = {
    "a metal with two solves": (lambda x: {"m": 0.2 + 1j * x}, 3.6, "Cabs", 1e-4, 1e-4),
    "a metal whose blend changes": (lambda x: {"m": 0.2 + 1j * x, "prop": (1, 2, 3)}, 2.85, "Csca_Y", 1e-4, 1e-4),
    "gold's dispersion": (lambda x: {"m": "Au", "wavelength": x}, 0.633, "Qext", 1e-5, 1e-4),
    "a faint absorption": (lambda x: {"m": x + 1e-7j, "eps": 6}, 2, "Cabs", 1e-2, 1e-3),
    "a magneto-optic tensor": (
        lambda x: {"m": None, "eps_tensor": np.diag([3, 2.5 + 0.1j, 4]) + x * GYROTROPIC, "polarization": (1, 1j)},
        *(0.4, "Cabs_P", 1e-4, 1e-4),
    ),
    "random orientation": (
        lambda x: {"m": x + 0.1j, "shape": ("box", 0.5, 1), "grid": 4, "orient": "avg"},
        2,
        "Qabs",
        1e-3,
        1e-4,
    ),
    "a film's thickness": (lambda x: {"substrate": 1.5, "layers": [(x, 2.2)]}, 0.05, "Cext_Y", 1e-5, 1e-4),
    "the angle on an array": (
        lambda x: {"substrate": 1.5, "incidence": x, "period": (0.2, 0.2)},
        20,
        "R_Y",
        1e-3,
        1e-4,
    ),
    "faces between voxels": (
        lambda x: {"shape": ("cylinder", x), "boundary": "smooth", "grid": 10},
        1.4,
        "Cabs",
        0.02,
        0.15,  # the result has a kink there
    ),
    "a disc on glass": (lambda x: {"shape": ("cylinder", x), "substrate": 1.5, "grid": 10}, 0.6, "Cext", 0.01, 0.02),
    "a pillar in its cell": (
        lambda x: {"shape": ("cylinder", 1), "size": x, "period": (0.16, 0.16), "grid": 8},
        0.08,
        "R",
        1e-3,
        0.02,
    ),
    "a filtered body": (
        lambda x: {"shape": aureole.Capsule(x, 0.04), "size": None, "grid": 8},
        0.07,
        "Cabs",
        1e-3,
        0.02,
    ),
    "a gold rod": (
        lambda x: {"shape": ("capsule", x), "m": "Au", "size": 0.025, "grid": 10, "prop": (1, 0, 0), "eps": 6},
        1.37,
        "Cext_X",
        0.02,
        0.05,  # a metal has a stronger ripple
    ),
}


@pytest.mark.parametrize("case", NUMBERS)
def test_any_number_among_the_keywords(case):
    keywords, x, name, step, tolerance = NUMBERS[case]
    objective = aureole.Objective(lambda v: SMALL | keywords(v[0]), name)
    value, gradient = objective([x])
    assert value == pytest.approx(np.sum(aureole.solve(**SMALL | keywords(x))[name]), rel=1e-5)
    expected = np.sum(objective.values([x + step]) - objective.values([x - step])) / (2 * step)
    assert gradient == pytest.approx([expected], rel=tolerance)


@pytest.mark.parametrize(
    "keywords", [{}, GLASS, {"period": (0.7, 0.65), "prop": (0.3, 0, 1)}, {"jagged": 2, "mhost": 1.3}]
)
def test_empty_cells_have_a_gradient(keywords):
    host = keywords.get("mhost", 1)
    m = np.full((5, 5, 4), host + 0j)
    m[1:4, :, 1:] = m[:, 1:4, 1:] = 2 + 0.1j  # which has a quarter turn
    direction = random_like(np.random.default_rng(3), m)

    def solve(shift):
        return aureole.solve(**EXACT, m=m + shift * direction, size=0.2, scheme="accurate", ntheta=4, **keywords)

    def along(result, terms):
        return (np.conj(result.gradient(terms)) * direction).real.sum()

    compare(solve, along, "Cext Cabs_X", 1e-4, 1e-4)


def test_a_refined_sphere_has_the_derivatives_of_mie_theory(run):
    found = run("-eq_rad 0.15 -lambda 0.6 -m 1.5 0.1 -gradient Qext wrt eq_rad wavelength materials -threads 1").record

    def extinction(radius=0.15, wavelength=0.6, m=1.5 + 0.1j):
        return mie.efficiencies(m, 2 * np.pi * radius / wavelength)[0]

    step = 1e-5
    shifted = {"eq_rad": {"radius": 0.15 + step}, "wavelength": {"wavelength": 0.6 + step}}
    shifted |= {"n1": {"m": 1.5 + step + 0.1j}, "k1": {"m": 1.5 + (0.1 + step) * 1j}}
    for name, keywords in shifted.items():
        exact = (extinction(**keywords) - extinction()) / step
        assert found["quantities"][f"dQext_d{name}"] == pytest.approx(exact, rel=0.005)
        assert found["quantities"][f"dQext_d{name}_error"] < 0.02 * abs(exact)


def test_a_point_where_the_interpolation_changes():
    def cube(size):
        return aureole.solve(**SMALL | {"size": size}, shape="box", near_field=("points", [[0, 0, 0.08]]))

    expected = (cube(0.08 - 1e-6)["E2_Y"] - cube(0.08 - 2e-6)["E2_Y"]) / 1e-6
    assert cube(0.08).gradient("E2_Y", "size") == pytest.approx(expected[0], rel=1e-3)


def test_a_variable_of_a_sweep():
    heights = 0.1 + np.array([-1e-5, 0, 1e-5])
    result = aureole.solve(**SMALL, beam="dipole", beam_center=(0, 0, aureole.vary("h", heights)))
    rates = result["decay_total"]
    assert result.gradient("decay_total", "h")[1] == pytest.approx((rates[2] - rates[0]) / 2e-5, rel=1e-4)


def test_the_adjoint_takes_one_solve_or_none():
    def products(**keywords):
        result = aureole.solve(
            **SMALL | {"m": 3, "size": 0.3, "eps": 5} | keywords, gradient=("Cext", "wrt", "m", "size")
        )
        return result["products_adjoint"] / result["products"]

    assert 0.8 < products(prop=(1, 2, 3)) < 1.2
    assert products() < 0.3  # the mirror and the quarter turn give the solutions


def test_an_objective_reuses_its_solutions_and_is_smooth_where_the_box_grows():
    objective = aureole.Objective(lambda x: SMALL | {"shape": ("capsule", x[0]), "m": 3, "boundary": "smooth"}, "Cext")
    first = objective.values([0.5]), objective.result["products"]
    assert objective.values([0.5]) == pytest.approx(first[0], rel=1e-9)
    assert objective.result["products"] <= 2 < first[1]
    assert objective.values([0.5001]) == pytest.approx(objective.values([0.4999]), rel=5e-4)


def test_a_cell_that_becomes_void_does_not_stall_the_next_solve():
    def block(x):
        m = np.full((16, 16, 12), 1.8)
        m[0, :, 0] = x[0]
        return EXACT | {"m": m, "shape": np.ones(m.shape, bool), "size": 0.5, "scheme": "accurate", "eps": 4}

    objective = aureole.Objective(block, "Cext")
    objective.values([1.8])
    from_nothing = objective.result["products"]
    objective.values([1.0])
    assert objective.result["products"] < 1.5 * from_nothing


def test_a_loss_of_an_array():
    def sphere(x):
        return SMALL | {"m": complex(*x), "size": 0.4, "ntheta": 6, "scat_matr": "muel", "eps": 7}

    wanted = aureole.solve(**sphere([1.5, 0.05]))["mueller"]
    misfit = aureole.Objective(sphere, "mueller", loss=lambda s: (np.sum((s - wanted) ** 2), 2 * (s - wanted)))
    assert scipy.optimize.minimize(misfit, [1.45, 0.1], jac=True).x == pytest.approx([1.5, 0.05], abs=1e-4)


ELSEWHERE = (
    "-shape cylinder 1.25 -grid 8 -size 0.2 -lambda 0.6 -m 2 0.1 -boundary smooth -prop 0.3 0 -1 -surf 0.2 1.5 0 "
    "-near_field box 0.03 0.03 1 0.02 0.02 1 0.11 0.11 1 -Csca -eps 9 "
    "-gradient Cabs Csca_X E2_Y wrt shape wavelength materials m"
)


@pytest.mark.parametrize(
    ("options", "ranks"),
    [pytest.param("", 3, marks=needs_mpi), pytest.param("-backend opencl", None, marks=needs_opencl)],
)
def test_every_back_end_gives_the_same(run, options, ranks):
    here, there = (aureole.load(each.folder) for each in (run(ELSEWHERE), run(f"{ELSEWHERE} {options}", ranks=ranks)))
    names = [name for name in here if re.match(r"d(Cabs|Csca_X|E2_Y)_d", name)]
    assert len(names) == 15
    for name in names:
        assert there[name] == pytest.approx(here[name], abs=1e-5 * np.abs(here[name]).max()), name


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ("-gradient Cext", "the word wrt"),
        ("-gradient Cext wrt colour", "none of m, materials"),
        ("-gradient Cexp wrt size", "no result"),
        ("-gradient Cext wrt eq_rad", "needs -eq_rad"),
        ("-gradient Cext wrt shape", "no arguments that can vary"),
        ("-gradient mueller wrt size", "no real scalar"),
        ("-gradient Cpr_Y wrt size -Cpr", "Cpr_Y is no real scalar"),
        ("-gradient Csca_E1 wrt size -multipoles", "Csca_E1 has none"),
        ("-gradient Cext wrt shape -shape box 1 1.01 -scheme classic", "a staircase has no derivative"),
        ("-gradient Cext wrt m -refine 0.01", "needs one grid"),
        ("-gradient Cext wrt size -beam electron 100 1 0", "an electron"),
        ("-gradient E2_Y wrt size -surf 1 1.5 0 -near_field box 0 0 1 0 0 1 -2 -2 1", "particle's own medium"),
    ],
)
def test_what_has_no_gradient_is_refused(run, arguments, message):
    assert message in run(f"-grid 4 -size 1 -threads 1 {arguments}", status=1).stderr


def test_a_gradient_is_of_the_problem_that_was_solved():
    points = np.array([[0, 0, 0.05]])
    result = aureole.solve(**SMALL, near_field=("points", points))
    expected = result.gradient("E2_Y", "size")
    aureole.solve(**SMALL)  # the result's solutions are no longer kept
    assert result.gradient("E2_Y", "size") == pytest.approx(expected, rel=1e-6)
    with pytest.raises(ValueError, match="give weights"):
        result.gradient("E_Y")
    with pytest.raises(aureole.Error, match="stored"):
        pickle.loads(pickle.dumps(result)).gradient("Cext")
    points *= 3
    with pytest.raises(aureole.Error, match="has changed"):
        result.gradient("E2_Y", "size")


@pytest.fixture
def torch(monkeypatch):
    """PyTorch if it is installed. Otherwise a stand-in, which tests our side of its protocol alone."""
    module = importlib.import_module("torch") if importlib.util.find_spec("torch") else torch_stand_in
    monkeypatch.setitem(sys.modules, "torch", module)
    yield module
    sys.modules.pop("aureole.torch", None)


def test_the_torch_function(torch):
    def problem(m, size, angle):
        return EXACT | {
            "m": m,
            "size": size,
            "incidence": angle,
            "near_field": ("points", POINTS),
            "wavelength": [0.5, 0.6],
        }

    generator = np.random.default_rng(4)
    inputs = [2.2 + 0.1 * random_like(generator, np.zeros((3, 4, 3), complex)), np.array(0.1), np.array(20.0)]
    tensors = [torch.tensor(each, requires_grad=each is not inputs[2]) for each in inputs]
    outputs = importlib.import_module("aureole.torch").function(problem, "Cabs", "E_Y")(*tensors)
    weights = [random_like(generator, each.numpy(force=True)) for each in outputs]
    torch.autograd.backward(outputs, [torch.tensor(each) for each in weights])

    direction = random_like(generator, inputs[0])

    def loss(shift):
        result = aureole.solve(**problem(inputs[0] + shift * direction, 0.1 + 0.1 * shift, 20.0))
        return weights[0] @ result["Cabs"] + np.vdot(weights[1], result["E_Y"]).real

    by_cell, by_size = (each.grad.numpy(force=True) for each in tensors[:2])
    assert np.vdot(by_cell, direction).real + 0.1 * by_size == pytest.approx(
        (loss(1e-4) - loss(-1e-4)) / 2e-4, rel=1e-4
    )
    assert tensors[2].grad is None


def example(name):
    return runpy.run_path(str(ROOT / "examples" / f"{name}.py"))[name]


def test_a_rod_is_recovered_from_its_spectrum():
    assert example("fit_rod")(grid=10, colours=8).x == pytest.approx([64, 28], rel=0.02)


def test_the_lens_comes_to_focus():
    glass, intensity = example("design_lens")(cells=(24, 24, 8), steps=3)
    assert 0.1 < glass.mean() < 0.9
    assert intensity > 3
