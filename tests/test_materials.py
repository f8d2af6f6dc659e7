"""Materials by name, mixtures, and the results by domain, geometry and multipoles."""

import os

import numpy as np
import pytest
from scipy.special import spherical_jn, spherical_yn

import aureole
from aureole import bruggeman, material, maxwell_garnett, vary

pytestmark = pytest.mark.filterwarnings("ignore::aureole.RunWarning")

MEASURED = [  # name, wavelength, index, and the relative tolerances of n and k
    ("gold", 0.6595, 0.14 + 3.697j, 0.02 / 0.14, 0.02),  # Johnson and Christy 1972, whose n is good to 0.02
    ("Ag", 0.4133, 0.05 + 2.275j, 0.02 / 0.05, 0.02),
    ("cu", 0.5486, 1.02 + 2.577j, 0.05, 0.03),
    ("Si", 0.6, 3.94 + 0.019934j, 0.005, 0.1),  # Green 2008
    ("water", 0.5893, 1.33297 + 6.4e-9j, 1e-4, 0.1),  # Daimon and Masumura 2007, Segelstein 1981
    ("water", 10, 1.1932 + 0.0508j, 0.01, 0.1),
    ("water", 1e4, 5.879 + 2.83j, 0.04, 0.04),
    ("ice", 0.55, 1.311 + 2.289e-9j, 2e-4, 0.15),  # Warren and Brandt 2008
    ("ice", 1e4, 1.7861 + 6.84e-4j, 0.002, 0.1),
    ("SiO2", 0.5876, 1.45846, 1e-5, 0),
    ("BK7", 0.5876, 1.5168, 1e-5, 0),
]


@pytest.mark.parametrize(("name", "wavelength", "index", "of_n", "of_k"), MEASURED)
def test_names_give_measured_indices(name, wavelength, index, of_n, of_k):
    found = material(name)(wavelength)
    assert found.real == pytest.approx(index.real, rel=of_n)
    assert found.imag == pytest.approx(index.imag, rel=of_k)


def test_every_material_is_passive_and_continuous_over_its_range(run):
    rows = run("-dir x -h materials").stdout.split("Data\n")[1].splitlines()
    assert len(rows) > 30
    for row in rows[:-1]:
        shortest, longest = map(float, row[25:43].split(" to "))
        m = material(row[:25].split(",")[0].strip())(np.geomspace(1.006 * shortest, 0.994 * longest, 20_000))
        assert np.all((m.real > 0) & (m.imag >= 0)), row
        assert np.abs(np.diff(m) / m[1:]).max() < 0.02, row


def test_microwave_indices_follow_the_temperature():
    assert (material("water", 273.15)(5.9e5) ** 2).real == pytest.approx(87.7, abs=0.3)
    warm, cold = material("ice", 270)(3190), material("ice", 210)(3190)
    assert cold.real < warm.real and cold.imag < warm.imag / 2
    with pytest.raises(aureole.Error, match="water at 280 K covers"):
        material("water", 280)(0.5)


def test_mixtures_solve_their_equations():
    rng = np.random.default_rng(2)
    for _ in range(200):
        a, b = rng.uniform(0.1, 5, 2) + 1j * rng.uniform(0, 4, 2) * rng.integers(0, 2, 2)
        f = rng.uniform()
        eps = bruggeman(a, b, f)(1) ** 2
        assert eps.imag >= 0 and (eps.real > 0 or a.imag + b.imag > 0)
        assert (1 - f) * (a**2 - eps) / (a**2 + 2 * eps) == pytest.approx(-f * (b**2 - eps) / (b**2 + 2 * eps))
        eps = maxwell_garnett(a, b, f)(1) ** 2
        assert (eps - a**2) / (eps + 2 * a**2) == pytest.approx(f * (b**2 - a**2) / (b**2 + 2 * a**2))


def test_names_serve_as_their_numbers_do(run):
    common = "-shape coated2 0.8 0.5 -size 0.1 -lambda 0.6 -grid 8"
    au, si, water, glass = (material(name)(0.6) for name in ("Au", "Si", "water", "glass"))
    named = run(f"{common} -m Au Si 1.45 -mhost water -substrate glass")
    numbers = f"-m {au.real} {au.imag} {si.real} {si.imag} 1.45 0 -mhost {water.real} -substrate {glass.real}"
    assert named["Cext"] == pytest.approx(run(f"{common} {numbers}")["Cext"], rel=1e-9)
    called = aureole.solve(
        shape=("coated2", 0.8, 0.5), size=0.1, wavelength=0.6, grid=8, m=["Au", material("Si"), 1.45],
        mhost=material("water"), substrate="glass",
    )  # fmt: skip
    assert called["Cext_Y"] == pytest.approx(named["Cext"], rel=1e-9)


def test_a_fraction_and_a_temperature_can_be_swept():
    common = dict(size=1000, wavelength=3190, grid=4)
    snow = aureole.solve(
        m=maxwell_garnett("air", material("ice", vary("T", [230, 260])), vary("f", [0.1, 0.4])), **common
    )
    one = aureole.solve(m=complex(maxwell_garnett(1, material("ice", 260), 0.1)(3190)), **common)
    assert snow["Cabs"][1, 0] == pytest.approx(one["Cabs"], rel=1e-4)


def test_a_page_of_the_database_is_found_by_its_name(run, tmp_path):
    (tmp_path / "data/other/odd name").mkdir(parents=True)
    (tmp_path / "data/other/odd name/a.yml").write_text(
        "DATA:\n- type: tabulated n\n  data: |\n    0.4 1.4\n    0.6 1.6\n"
    )
    pages = "[{DIVIDER: x}, {PAGE: Smith, data: other/odd name/a.yml}]"
    (tmp_path / "catalog-nk.yml").write_text(f"- SHELF: main\n  content: [{{BOOK: Xy, content: {pages}}}]\n")
    options = dict(env=os.environ | {"AUREOLE_MATERIALS": str(tmp_path)})
    common = "-size 0.1 -lambda 0.5 -grid 4 -m"
    assert run(f"{common} Xy/Smith", **options)["Cext"] == pytest.approx(run(f"{common} 1.5 0")["Cext"])
    assert "it has Smith" in run(f"{common} main/Xy/Jones", status=1, **options).stderr


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ("-m Unobtainium", "-h materials"),
        ("-m Au -lambda 550", "Au covers"),
        ("-m Au 1 2 3", "imaginary parts"),
        ("-m Au 300 K", "only water and ice"),
        ("-m ice 10 C", "known from"),
        ("-m bruggeman Au air 1.5", "fraction"),
        ("-shape coated 0.5 -m 2 0 3 0 -density 1 2 3", "each of the 2"),
        ("-multipoles -surf 5 1.5 0", "substrate"),
    ],
)
def test_bad_materials_are_refused(run, arguments, message):
    assert message in run(f"{arguments} -grid 4", status=1).stderr


@pytest.mark.parametrize(("shell", "core"), [(1.5 + 0.05j, 1.95 + 0.79j), (1.8 + 0.1j, 0.2 + 3.3j), (1.4, 2 + 1j)])
def test_a_small_coated_sphere_absorbs_by_domain_as_in_a_static_field(shell, core):
    k, f, volume = 2 * np.pi / 1000, 0.6**3, np.pi / 6
    inner, outer = core**2, shell**2
    denominator = (outer + 2) * (inner + 2 * outer) + 2 * f * (outer - 1) * (inner - outer)
    in_core = k * f * volume * inner.imag * abs(9 * outer / denominator) ** 2
    whole = (
        3
        * k
        * volume
        * (((outer - 1) * (inner + 2 * outer) + f * (inner - outer) * (1 + 2 * outer)) / denominator).imag
    )
    result = aureole.solve(
        shape=("coated", 0.6), size=1, wavelength=1000, m=[shell, core], by_domain=True, density=(1, 1.8)
    )
    assert result["Cabs_by_domain"] == pytest.approx([whole - in_core, in_core], rel=0.03, abs=1e-12)
    assert result["mass_by_domain"] == pytest.approx([(1 - f) * volume, 1.8 * f * volume], rel=0.003)
    assert result["MAC_2"] == pytest.approx(result["Cabs_2"] / result["mass_2"])
    assert result["MAC"] == pytest.approx(result["Cabs"] / result["mass"])


@pytest.mark.parametrize("orient", [(10, 20, 30), "avg", ("list", [(0, 20, 30), (0, 70, 0)])])
@pytest.mark.parametrize("core", [2 + 1j, 0.2 + 3.3j])
def test_domains_and_multipoles_add_up(orient, core):
    result = aureole.solve(
        shape=("coated", 0.5, 0.2, 0, 0), size=1.5, grid=8, m=[1.5 + 0.1j, core], orient=orient, by_domain=True,
        multipoles=4, eps=7, Csca=True,
    )  # fmt: skip
    assert result["Cabs_1"] + result["Cabs_2"] == pytest.approx(result["Cabs"], rel=1e-4)
    assert sum(result[f"Csca_{kind}{n}"] for kind in "EM" for n in range(1, 5)) == pytest.approx(
        result["Csca"], rel=1e-4
    )


def test_a_sphere_has_the_multipoles_of_mie_theory():
    m, x, n = 3.5 + 0.02j, 0.9, np.array([1, 2])

    def riccati(z, outgoing=False):
        value, slope = (spherical_jn(n, z, d) + outgoing * 1j * spherical_yn(n, z, d) for d in (False, True))
        return z * value, value + z * slope

    (inside, inside_slope), (psi, psi_slope), (xi, xi_slope) = riccati(m * x), riccati(x), riccati(x, True)
    result = aureole.solve(eq_rad=x, m=m, multipoles=True)
    for kind, factor in (("E", 1 / m), ("M", m)):
        ratio = factor * inside_slope / inside
        exact = 2 * np.pi * (2 * n + 1) * abs((ratio * psi - psi_slope) / (ratio * xi - xi_slope)) ** 2
        assert [result[f"Csca_{kind}{degree}"] for degree in n] == pytest.approx(exact, rel=0.03)


@pytest.mark.parametrize(
    ("shape", "shadow", "surface", "longest"),
    [
        ("sphere", np.pi / 4, np.pi, 1),
        (("box", 2, 0.5), 2, 7, np.sqrt(5.25)),
        (np.ones((4, 8, 2), bool), 2, 7, np.sqrt(5.25)),
        (("cylinder", 3), np.pi / 6 + np.sqrt(5), 3.5 * np.pi, np.sqrt(10)),
    ],
)
def test_a_convex_body_has_a_quarter_of_its_surface_as_its_mean_shadow(shape, shadow, surface, longest):
    grid = None if isinstance(shape, np.ndarray) else 6
    result = aureole.solve(shape=shape, size=1, grid=grid, prop=(1, 2, 2), geometry=True)
    assert result["projected_area"] == pytest.approx(shadow, rel=0.005)
    assert result["mean_projected_area"] == pytest.approx(surface / 4, rel=0.005)
    assert result["max_dimension"] == pytest.approx(longest, rel=0.003)
