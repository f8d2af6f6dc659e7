"""The files for ARTS, and RADMC-3D's factors of alignment."""

import xml.etree.ElementTree as ET

import numpy as np
import pytest
from conftest import DATA

import aureole

DROP = "-shape ellipsoid 1 0.9 -eq_rad 1000 -lambda 3190 -m 3.117 1.665 -density 1"


def read_arts(path, kind):
    """The parts of the file's one object, in their order."""
    (held,) = ET.parse(path).getroot()
    assert (held.tag, held.attrib) == (kind, {"version": "3"})
    sizes = ["nelem", "nlibraries", "nvitrines", "nshelves", "nbooks", "npages", "nrows", "ncols"]
    return [
        part.text.strip()[1:-1]
        if part.tag == "String"
        else np.array(part.text.split(), float).reshape([int(part.get(size)) for size in sizes if size in part.attrib])
        for part in held
    ]


def over_sphere(values, zeniths):
    """ARTS's own check of the phase matrix, by trapezoids along the first axis."""
    angles = np.radians(zeniths)
    return 2 * np.pi * np.trapezoid(values.T * np.sin(angles), angles).T


def test_an_aligned_drop_has_the_matrices_of_the_t_matrix_method(run):
    folder = run(f"{DROP} -orient horizontal -export arts 283").folder
    kind, _, hertz, kelvin, zeniths, azimuths, phase, extinction, absorption = read_arts(
        folder / "arts.xml", "SingleScatteringData"
    )
    assert (kind, kelvin, hertz) == ("azimuthally_random", 283, pytest.approx(93.9788e9))
    assert list(zeniths) == list(azimuths) == list(range(0, 181, 10))
    assert phase.shape == (1, 1, 19, 19, 19, 1, 16)
    assert (extinction.shape, absorption.shape) == ((1, 1, 19, 1, 3), (1, 1, 19, 1, 2))

    table = np.genfromtxt(DATA / "spheroids.tsv", delimiter="\t", names=True, dtype=None, encoding="utf-8")
    for exact in table[table["name"] == "drop-w-band"]:  # in mm^2
        incident = (90 - exact["elevation"]) // 10
        matrix = [exact[f"Z{i}{j}"] for i in "1234" for j in "1234"]
        assert 1e6 * phase[0, 0, 12, 6, incident, 0] == pytest.approx(matrix, abs=0.01 * matrix[0])
        for stored, name in ((extinction, "Cext"), (absorption, "Cabs")):
            v, h = exact[f"{name}_v"], exact[f"{name}_h"]
            assert 1e6 * stored[0, 0, incident, 0, 0] == pytest.approx((v + h) / 2, rel=0.01)
            assert 1e6 * stored[0, 0, incident, 0, 1] == pytest.approx((v - h) / 2, abs=0.002 * v)
        assert 1e6 * extinction[0, 0, incident, 0, 2] == pytest.approx(np.radians(exact["KDP"]), rel=0.03)
    scattering = over_sphere(np.trapezoid(phase[0, 0, ..., 0, 0], azimuths, axis=1) / 180, zeniths)
    assert 1e6 * scattering == pytest.approx(1e6 * (extinction[..., 0] - absorption[..., 0]).ravel(), rel=0.01)

    *_, mass, longest, of_volume, of_area = read_arts(folder / "arts.meta.xml", "ScatteringMetaData")
    assert [mass / 4.18879e-6, of_volume / 2e-3] == pytest.approx([1, 1], rel=1e-3)
    assert [longest, of_area] == pytest.approx([2e-3 / 0.9 ** (1 / 3)] * 2, rel=0.005)


def test_a_handed_body_comes_with_its_mirror_image(run, tmp_path):
    phases = []
    for hand in (1, -1):
        (tmp_path / "helix.txt").write_text(f"3 0 0 1.8\n0 {3 * hand} 2 1.8\n-3 0 4 1.8\n0 {-3 * hand} 5 1.5\n")
        options = "-m 2 0.2 -lambda 40 -grid 6 -boundary smooth -density 1 -orient spin 10 -ntheta 4 -export arts"
        folder = run(f"-shape spheres helix.txt {options}").folder
        phases.append(read_arts(folder / "arts.xml", "SingleScatteringData")[6])
        own = aureole.load(folder)["phase_matrix"]
        assert abs(own[:, :, 0, 0, 3]).max() > 1e-3 * own.max()
    assert abs(phases[0] - phases[1]).max() < 1e-4 * phases[0].max()


def test_a_table_in_random_orientation_has_an_element_for_each_size(run):
    job = "-shape prism 6 1 -grid 6 -m ice @T K -sweep T list 260 200 -eq_rad 200 100 -lambda 1500 3000 -density 0.917"
    folder = run(f"{job} -orient avg -export arts").folder
    results = aureole.load(folder)
    assert sorted(path.name for path in folder.glob("arts*")) == [
        f"arts_{number}{ending}" for number in "12" for ending in (".meta.xml", ".xml")
    ]
    for size, radius in enumerate((200e-6, 100e-6)):
        kind, _, hertz, kelvin, zeniths, azimuths, phase, extinction, absorption = read_arts(
            folder / f"arts_{size + 1}.xml", "SingleScatteringData"
        )
        assert (kind, list(kelvin), azimuths.size) == ("totally_random", [200, 260], 0)
        assert hertz == pytest.approx([99.9308e9, 199.8616e9])
        assert phase.shape == (2, 2, len(zeniths), 1, 1, 1, 6)
        for stored, name in ((extinction, "Cext"), (absorption, "Cabs")):
            assert 1e12 * stored[..., 0, 0, 0] == pytest.approx(results[name][::-1, size, ::-1].T)
        mueller = results["mueller"][0, size, 1].reshape(-1, 16)[:, [0, 1, 5, 10, 11, 15]]
        assert phase[0, 1, :, 0, 0, 0] / (3e-3 / (2 * np.pi)) ** 2 == pytest.approx(mueller, abs=1e-4 * mueller.max())
        meta = read_arts(folder / f"arts_{size + 1}.meta.xml", "ScatteringMetaData")
        assert meta[3] / radius**3 == pytest.approx(917 * 4 * np.pi / 3)


def test_a_stored_table_of_aligned_particles_is_weighed_and_exported(run):
    job = "-shape ellipsoid 1 0.6 -m 1.8 0.1 -grid 6 -lambda 3000 -density 1 -orient horizontal 10 -ntheta 2"
    sizes = "-size_dist list 100 9 300 1 -export arts"
    table = run(f"{job} -eq_rad 100 300 -export arts").folder
    weighed, solved = run(f"-combine {table} {sizes}").folder, run(f"{job} {sizes}").folder
    assert aureole.load(weighed)["ZDR"] == pytest.approx(aureole.load(solved)["ZDR"], abs=1e-3)
    ours, theirs = (read_arts(folder / "arts.xml", "SingleScatteringData")[6] for folder in (weighed, solved))
    assert abs(ours - theirs).max() < 1e-4 * theirs.max()


def test_the_factors_of_a_small_grain_are_those_of_its_polarizabilities(run):
    job = "-shape ellipsoid 1 0.5 -eq_rad 0.1 -m 1.5 0.2 -lambda 200 100 -orient horizontal -elevation_range 0 90 10"
    lines = (run(f"{job} -export radmc3d_align").folder / "dustkapalignfact_aureole.inp").read_text().splitlines()
    numbers = np.array(" ".join(lines[1:]).split(), float)
    assert list(numbers[:15]) == [1, 2, 10, 100, 200, *range(0, 91, 10)]
    # An oblate spheroid of this ratio has the depolarization factor 0.5272 along its axis.
    across, along = (1 / abs(1 + factor * ((1.5 + 0.2j) ** 2 - 1)) ** 2 for factor in (0.2364, 0.5272))
    sines = np.sin(np.radians(numbers[5:15])) ** 2
    expected = np.transpose([across + 0 * sines, across + (along - across) * sines]) * 3 / (2 * across + along)
    assert numbers[15:].reshape(2, 10, 2) == pytest.approx(np.array([expected] * 2), rel=0.01)


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ("-orient spin -export arts", "give -density"),
        ("-density 1 -export arts", "-orient avg"),
        ("-density 1 -orient spin -ntheta 5 -export arts", "even"),
        ("-density 1 -orient spin -elevation 0 -export arts", "leave out -elevation"),
        ("-density 1 -orient spin -export radmc3d", "-orient avg"),
        ("-orient avg -export radmc3d_align", "-orient horizontal"),
        ("-orient spin -elevation 0 45 -export radmc3d_align", "0 and 90"),
    ],
)
def test_refusals(run, options, message):
    assert message in run(f"-grid 4 {options}", status=1).stderr
