"""Inputs at which a formula is singular, or a root has two branches."""

import mie
import numpy as np
import pytest
from conftest import ADDA


@pytest.mark.parametrize("radius", [0.25, 0.5, 1, 0.4321])
@pytest.mark.parametrize("indices", [[1.33] * 3, [2, 1.25, 1.5], [1.95 + 0.79j, 1, 1.5], [1.5, 0.2 + 1j, 1.33 + 0.01j]])
def test_layered_mie_theory_at_multiples_of_half_a_wavelength(run, radius, indices):
    m = " ".join(f"{index.real} {index.imag}" for index in reversed(indices))
    found = run(f"-shape onion 0.8 0.5 -m {m} -eq_rad {radius} -lambda 0.5 -grid 4 -mie -prognosis").record["mie"]
    exact = mie.layered_efficiencies(indices, 4 * np.pi * radius * np.array([0.5, 0.8, 1]))
    assert [found["Qext"], found["Qabs"]] == pytest.approx(exact, rel=1e-8, abs=1e-10)


def over_glass(loss, light="1 0 0.57735"):
    return f"-size 0.1 -lambda 0.488 -surf 0.05 1.5 {loss} -m 1.5 0.1 -prop {light} -grid 8 -eps 9 -ntheta 17"


@pytest.mark.parametrize("light", ["1 0 0.57735", "0.3 0 1", "1 0.5 -1"])
@pytest.mark.parametrize("loss", [1e-30, 1e-8])
def test_a_trace_of_loss_in_the_substrate_changes_no_result(run, loss, light):
    outputs = "-Csca -near_field box -0.2 0.2 3 0 0 1 -0.3 0.3 6"
    clear, lossy = (run(f"{over_glass(each, light)} {outputs}") for each in (0, loss))
    for key in ("Cext", "Cabs", "Csca"):
        assert lossy[key] == pytest.approx(clear[key], rel=1e-5)
    assert lossy.table("mueller")[:, 1] == pytest.approx(clear.table("mueller")[:, 1], rel=1e-5)
    found, expected = (np.load(each.folder / "NearField-X.npy")["E"] for each in (lossy, clear))
    assert found == pytest.approx(expected, abs=1e-5)


@pytest.mark.parametrize("loss", [0, 1e-30, 0.05])
def test_the_wave_of_total_internal_reflection_decays_under_addas_name_too(run, loss):
    result = run(f"{over_glass(loss)} -store_beam", program=ADDA)
    beam = result.table("IncBeam-Y")
    line = beam[(beam[:, 0] == beam[0, 0]) & (beam[:, 1] == beam[0, 1])]
    decay = 2 * np.pi / 0.488 * np.sqrt((1.5 + 1j * loss) ** 2 * 0.75 - 1).real
    assert np.diff(np.log(line[:, 3])) / np.diff(line[:, 2]) == pytest.approx(-2 * decay, rel=1e-5)
    assert ("beyond the critical angle" in result.stderr) == (loss > 0)


@pytest.mark.parametrize("substrate", ["2 0.1", "0.2 3", "inf", "1 0"])
def test_grazing_light_keeps_its_digits(run, substrate):
    def extinction(slope):
        results = run(f"-m 1.1 0.1 -grid 6 -surf 4 {substrate} -prop 1 0 {-slope} -eps 10").record["results"]
        return np.array([results[polarization]["Cext"] for polarization in "YX"])

    # The field vanishes with the slope, unless nothing reflects, or a mirror doubles the wave polarized along z.
    powers = {"inf": [2, 0], "1 0": [0, 0]}.get(substrate, [2, 2])
    assert extinction(1e-16) / extinction(1e-7) / 1e-9 ** np.array(powers) == pytest.approx([1, 1], rel=1e-5)


def test_a_rare_substrate_against_adaptive_quadrature(run):
    """From a dense solve, with the Sommerfeld integrals on a contour below the singularities. ADDA gives 6.29751186."""
    plate = "-shape box 1 0.125 -prop 0 0 -1 -m 1.1 0.1 -grid 8 -pol cm -eps 10"
    assert run(f"{plate} -surf 0.5 0.1 0", program=ADDA)["Cext"] == pytest.approx(6.29678879, rel=1e-7)


def test_a_loose_tolerance_for_the_integrated_tensor_is_as_good_as_addas(run):
    result = run("-m 1.1 0.1 -grid 8 -eps 10 -int igt 3 0.01", program=ADDA)
    assert result["Cabs"] == pytest.approx(8.915835994, rel=2e-7)
