"""Focused beams, condensers, lenses, images and traps."""

import mie
import numpy as np
import pytest
from scipy.special import jv

import aureole
import aureole.plot

BODY = {"shape": ("ellipsoid", 0.8, 0.7), "size": 0.3, "grid": 8, "wavelength": 0.6, "m": 1.8 + 0.1j, "eps": 7}
ON_FILM = {"surf": (0.15, 1.5), "layers": [(0.08, 1.9 + 0.02j)]}
PN_PER_MW = 1e9 / 299792458


def solve(**options):
    return aureole.solve(**{**BODY, "threads": 1, "scat_matr": "none", **options})


def mie_amplitudes(m, x, cosine):
    """S1 and S2."""
    s1, s2, before, last = 0, 0, 0, np.ones_like(cosine)
    for n, a, b in zip(*mie.coefficients(m, x), strict=True):
        tau = n * cosine * last - (n + 1) * before
        s1 = s1 + (2 * n + 1) / (n * (n + 1)) * (a * last + b * tau)
        s2 = s2 + (2 * n + 1) / (n * (n + 1)) * (a * tau + b * last)
        before, last = last, ((2 * n + 1) * cosine * last - (n + 1) * before) / n
    return s1, s2


def polar_rule(rim, count):
    nodes, weights = np.polynomial.legendre.leggauss(count)
    theta = rim * (nodes + 1) / 2
    return theta, weights * rim / 2 * np.sin(theta)


def cone_rule(rim, count, turn=0.0):
    theta, weights = polar_rule(rim, count)
    theta, phi = (each.ravel() for each in np.meshgrid(theta, (np.arange(2 * count) + turn) * np.pi / count))
    directions = np.column_stack([np.sin(theta) * np.cos(phi), np.sin(theta) * np.sin(phi), np.cos(theta)])
    return directions, np.tile(weights, 2 * count) * np.pi / count


def mie_force(m, radius, k, sine, centre):
    """In the focus of x-polarized light, over n P / c: the momentum of the outgoing light that the sphere changes."""

    def spectrum(n):
        turned = np.column_stack([1 - n[:, 0] ** 2 / (1 + n[:, 2]), -n[:, 0] * n[:, 1] / (1 + n[:, 2]), -n[:, 0]])
        return (np.sqrt(n[:, 2]) * np.exp(-1j * k * n @ centre))[:, None] * turned

    incident, weights = cone_rule(np.arcsin(sine), 14)
    waves = weights[:, None] * spectrum(incident)

    def scattered(n):
        s1, s2 = mie_amplitudes(m, k * radius, n @ incident.T)
        across = np.cross(incident, n[:, None])
        across /= np.linalg.norm(across, axis=-1, keepdims=True)
        parts = s1 * np.sum(across * waves, axis=-1), s2 * np.sum(np.cross(across, incident) * waves, axis=-1)
        return np.sum(parts[0][..., None] * across + parts[1][..., None] * np.cross(across, n[:, None]), axis=1)

    everywhere, all_weights = cone_rule(np.pi, 20, 0.3)
    forward, forward_weights = cone_rule(np.arcsin(sine), 14, 0.3)
    recoil = (all_weights * np.sum(abs(scattered(everywhere)) ** 2, axis=1)) @ everywhere
    taken = (4 * np.pi * forward_weights * np.sum(spectrum(forward).conj() * scattered(forward), axis=1).real) @ forward
    return (taken - recoil) / (4 * np.pi**2 * weights @ np.sum(abs(spectrum(incident)) ** 2, axis=1))


def mie_hologram(m, radius, k, sine, defocus, x):
    """Of x-polarized light, through an aplanatic lens."""
    theta, weights = polar_rule(np.arcsin(sine), 200)
    s1, s2 = mie_amplitudes(m, k * radius, np.cos(theta))
    weights = -weights * np.sqrt(np.cos(theta)) * np.exp(1j * k * defocus * (np.cos(theta) - 1)) / 2
    place = x + 1j * x[:, None]
    radii, back = np.unique(abs(place), return_inverse=True)
    arguments = k * radii[:, None] * np.sin(theta)
    even, skew = (jv(0, arguments) @ (weights * (s1 + s2)))[back], (jv(2, arguments) @ (weights * (s1 - s2)))[back]
    twice = np.exp(2j * np.angle(place))
    return abs(1 + even + skew * twice.real) ** 2 + abs(skew * twice.imag) ** 2


def test_a_spheres_focal_stack_of_holograms_agrees_with_mie_theory():
    result = aureole.solve(
        eq_rad=0.5, m=1.59, mhost=1.33, wavelength=0.66, image=("hologram", 1.2, 0.15, 64), defocus=[0, 5]
    )
    for image, defocus in zip(result["image_X"], result["defocus"], strict=True):
        exact = mie_hologram(1.59 / 1.33, 0.5, 2 * np.pi * 1.33 / 0.66, 1.2 / 1.33, defocus, result["image_x"])
        assert np.abs(image - exact).max() < 0.005 * np.ptp(exact)


def test_a_trap_agrees_with_the_generalised_mie_series():
    def exact(centre):
        return 1.33 * 10 * PN_PER_MW * mie_force(1.59 / 1.33, 0.3, 2 * np.pi * 1.33 / 1.064, 1.2 / 1.33, centre)

    bead = {"eq_rad": 0.3, "m": 1.59, "mhost": 1.33, "wavelength": 1.064, "grid": 14, "scat_matr": "none"}
    off_axis, scan = np.array([0.2, 0.1, -0.15]), ("box", 0, 0, 1, 0, 0, 1, -0.6, 0.2, 5)
    result = aureole.solve(**bead, beam=("focus", 1.2), power=10, beam_center=off_axis, scan=scan)
    assert np.linalg.norm(result["force_X"] - exact(off_axis)) < 0.01 * np.linalg.norm(exact(off_axis))
    assert result["scan_force_X"][0, 0, 0] == pytest.approx(exact(np.array([0, 0, -0.6])), rel=0.01, abs=1e-4)
    centre, stiffness = result["trap_center_X"], result["stiffness_X"]
    assert abs(exact(centre)[2] / stiffness[2]) < 0.005
    slopes = [(exact(centre + step) - exact(centre - step)) @ step / 2e-6 for step in 1e-3 * np.eye(3)]
    assert stiffness == pytest.approx(slopes, rel=0.02)


@pytest.mark.parametrize(("side", "aperture"), [("up", 0.8), ("down", 0.9)])
def test_a_dark_image_integrates_to_the_collected_light(side, aperture):
    """The light beyond a square falls as one over its width, so two squares give the whole."""
    light = {**ON_FILM, "prop": (0.6, 0.1, 0.8), "collect": (side, 0, aperture)}
    result = solve(**light, image=("dark", aperture, 0.25, 200, side))
    whole, half = result["image_X"].sum() * 0.25**2, result["image_X"][50:150, 50:150].sum() * 0.25**2
    assert 2 * whole - half == pytest.approx(result["Ccollect_X"], rel=1e-3)
    pupil = solve(**light, image=("pupil", aperture, 100, side))
    assert pupil["image_X"].sum() * (aperture / 50) ** 2 == pytest.approx(result["Ccollect_X"], rel=3e-3)


def test_a_hologram_lacks_what_was_taken_and_not_collected():
    result = solve(collect=("up", 0, 0.7), image=("hologram", 0.7, 0.2, 300))
    taper = np.exp(-((result["image_x"] / 20) ** 8))  # which the rings of the interference need
    missing = taper @ (result["image_Y"] - result["image_background_Y"]) @ taper * 0.2**2
    assert missing == pytest.approx(result["Ccollect_Y"] - result["Cext_Y"], rel=3e-3)


@pytest.mark.parametrize("beam", [("focus", 0.002), ("barton5", 300), ("besselLE", 0, 0.1), ("condenser", 0, 0.002)])
@pytest.mark.parametrize("prop", [(0, 0, 1), (0.8, 0.1, 0.5), (0.3, 0, -1)])
def test_a_narrow_beam_is_a_plane_wave(beam, prop):
    light = {**ON_FILM, "prop": prop, "collect": ("up", 0, 0.9)}
    plane, narrow = solve(**light), solve(**light, beam=beam)
    for name in ("Cext_X", "Cabs_Y", "Ccollect_X"):
        assert narrow[name] == pytest.approx(plane[name], rel=2e-4)


@pytest.mark.parametrize(
    ("beam", "tolerance"), [(("barton5", 0.9), 2e-5), (("davis3", 0.9), 3e-3), (("besselTEL", 2, 25), 1e-8)]
)
def test_a_beams_plane_waves_add_up_to_its_formula(beam, tolerance):
    light = {"beam": beam, "prop": (0.3, 0.2, -1), "beam_center": (0.3, -0.2, 0.4), "store_beam": True}
    free, dressed = solve(**light, scheme="classic"), solve(**light, scheme="classic", surf=(0.2, 1))
    for name in ("IncBeam_X", "IncBeam_Y"):
        assert np.abs(dressed[name] - free[name]).max() < tolerance


def test_the_polarizations_of_a_focus():
    def focus(*arguments, **options):
        points = ("points", [[0, 0, 0], [0.2, 0, 0]])
        result = solve(m=1 + 1e-9, beam=("focus", 0.9, *arguments), near_field=points, **options)
        return result["E_P" if options else "E_X"]

    assert focus()[0] == pytest.approx([1, 0, 0], abs=1e-6)
    assert focus(0.7)[0] == pytest.approx([1, 0, 0], abs=1e-6)
    assert focus("circular") == pytest.approx(focus(polarization=(1, 1j)), abs=1e-6)
    radial, azimuthal = focus("radial"), focus("azimuthal")
    assert abs(radial[0]) == pytest.approx([0, 0, abs(radial[0, 2])], abs=1e-6)
    assert abs(radial[0, 2]) > 0.5
    assert abs(azimuthal[0]).max() < 1e-6 < 0.3 < abs(azimuthal[1, 1])


@pytest.mark.parametrize("method", [{"scheme": "classic"}, {"boundary": "smooth"}, {"boundary": "filtered"}])
def test_circular_light_gives_its_spin_to_an_absorbing_sphere(method):
    result = solve(shape="sphere", polarization=(1, 1j), power=2, torque=True, **method)
    photons = 2 * PN_PER_MW * result["Cabs_P"]
    assert result["torque_P"] == pytest.approx([0, 0, photons * 0.6 / (2 * np.pi)], rel=1e-3, abs=1e-7)


def test_the_image_of_a_beam_without_a_particle_has_its_power():
    rim = np.sqrt(1 - 0.6**2)
    area = np.pi * 0.6**2 * (1 - rim**2) / (2 * np.pi * ((1 - rim**1.5) / 3 + (1 - rim**2.5) / 5)) ** 2
    image = solve(m=1 + 1e-9, beam=("focus", 0.6), image=("bright", 0.9, 0.3, 120))["image_X"] * 0.3**2
    assert 2 * image.sum() - image[30:90, 30:90].sum() == pytest.approx(area, rel=2e-3)


def test_iscat_has_the_substrates_reflection_for_its_background():
    result = solve(mhost=1.33, substrate=1.52, size=0.03, m=1.4 + 0.5j, image=("iscat", 1.3, 0.05, 21))
    assert result["image_background"] == pytest.approx((0.19 / 2.85) ** 2)
    contrast = result["image"] / result["image_background"] - 1
    assert abs(contrast[10, 10]) > 0.01 > 10 * abs(contrast[0, 0])


def test_the_phase_of_a_large_ball_is_unwrapped_to_its_optical_path():
    ball = {"shape": "sphere", "size": 6, "m": 1.06, "wavelength": 0.5, "grid": 40, "eps": 3}
    result = solve(**ball, image=("phase", 0.7, 0.2, 51))
    assert result["image"][25, 25] == pytest.approx(2 * np.pi * 6 * 0.06 / 0.5, rel=0.04)
    assert abs(result["image"][0, 0]) < 0.05


def test_cones_about_any_axis_add_up_and_turn_with_the_laboratory():
    axis = np.array([0.5, -0.3, 0.2])
    whole = solve(Csca=True, orient=(20, 30, 40))
    halves = [solve(collect=(*sign * axis, 0, 1), orient=(20, 30, 40))["Ccollect_X"] for sign in (1, -1)]
    assert sum(halves) == pytest.approx(whole["Csca_X"], rel=1e-6)
    ball = {"shape": "sphere", "grid": 12, "collect": (*axis, 0.2, 0.6)}
    assert solve(**ball, orient=(20, 30, 40))["Ccollect_X"] == pytest.approx(solve(**ball)["Ccollect_X"], rel=0.005)


def test_a_condenser_is_the_mean_over_its_directions():
    light = {**ON_FILM, "collect": ("up", 0, 0.6)}
    ring = solve(**light, beam=("condenser", 0.8, 0.8), prop=(0, 0, -1))
    singles = solve(**light, incidence=(180 - np.degrees(np.arcsin(0.8)), aureole.vary("phi", np.arange(0, 360, 30))))
    assert ring["Ccollect"] == pytest.approx(singles["Ccollect"].mean(), rel=1e-4)
    assert ring["Ccollect_X"] != pytest.approx(ring["Ccollect_Y"], rel=0.01)


def test_a_condensers_spectrum_equals_its_single_runs():
    light = {**ON_FILM, "beam": ("condenser", 0.8, 0.8), "prop": (0, 0, -1), "collect": ("up", 0, 0.6), "eps": 5}
    swept = solve(**light, wavelength=np.linspace(0.58, 0.62, 9), threads=2)
    assert swept["Ccollect_X"][3] == pytest.approx(solve(**light, wavelength=0.595)["Ccollect_X"], rel=1e-4)


def test_bright_field_needs_no_more_directions_than_it_takes():
    usual, fine = (
        solve(beam=("condenser", 0, 0.5, *rings), image=("bright", 0.8, 0.1, 24), eps=4) for rings in ([], [7])
    )
    assert np.abs(usual["image"] - fine["image"]).max() < 0.005 * np.ptp(fine["image"])
    assert usual["image_background"] == pytest.approx((1 + np.sqrt(0.75)) / 2)


def test_a_map_of_decay_rates_equals_single_runs(run):
    source = "-size 0.1 -grid 8 -lambda 0.6 -m 0.3 3 -surf 0.06 1.5 0 -beam dipole -prop 1 0 1 -collect up 0 0.9"
    scan = aureole.load(run(f"{source} -scan box 0 0.1 2 0 0 1 0 0.09 2").folder)
    single = aureole.load(run(f"{source} -beam_center 0.1 0 0").folder)
    assert np.isnan(scan["scan_decay_total"][0, 0, 0])  # within the particle
    for name in ("decay_total", "decay_radiative", "decay_collected"):
        assert scan[f"scan_{name}"][0, 0, 1] == pytest.approx(single[name], rel=1e-4)
        assert scan.table("scan")[name][1] == pytest.approx(single[name], rel=1e-4)
    assert set(aureole.plot.figures(scan)) >= {"scan_decay_total", "scan_Ccollect"}


def test_two_lenses_collect_all_of_an_emitters_light():
    source = {"m": 1.8, "surf": (0.15, 1.5), "beam": "dipole", "beam_center": (0.1, 0.3, 0), "prop": (1, 0, 1)}
    up, down = solve(**source, collect=("up", 0, 1)), solve(**source, collect=("down", 0, 1.5))
    assert up["decay_collected"] + down["decay_collected"] == pytest.approx(up["decay_total"], rel=1e-5)


def test_instruments_work_in_an_average():
    turns = [[0, 0, 0], [30, 50, 70]]
    light = {"beam": ("focus", 0.8), "power": 1, "collect": ("down", 0, 0.8), "image": ("hologram", 0.9, 0.2, 6)}
    light["scan"] = ("points", [[0.1, 0, 0.1]])
    mean, singles = solve(**light, orient=("list", turns)), [solve(**light, orient=turn) for turn in turns]
    for name in ("force_X", "Ccollect_Y", "image_X", "scan_force_Y"):
        assert mean[name] == pytest.approx((singles[0][name] + singles[1][name]) / 2, rel=1e-4, abs=1e-6)


def test_images_come_back_from_a_folder_and_are_drawn(run):
    arguments = "-size 0.3 -grid 8 -lambda 0.6 -image hologram 0.9 0.1 16 -defocus_range -1 1 3"
    loaded, stored = (aureole.load(run(f"{arguments} -netcdf {use}").folder) for use in ("no", "yes"))
    unfolded = aureole.load(run(f"{arguments} -sym no").folder)
    assert loaded.variables["image"].axes == ("defocus", "image_y", "image_x")
    for name in ("image", "image_X", "image_x", "defocus"):
        assert loaded[name] == pytest.approx(stored[name])
        assert loaded[name] == pytest.approx(unfolded[name], abs=1e-4)
    assert "image" in aureole.plot.figures(loaded)


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ("-collect up 0 1.2", "exceeds the index 1"),
        ("-collect up 0.5 0.2", "must exceed"),
        ("-surf 0.2 0.2 3 -prop 0 0 -1 -collect down 0 0.5", "substrate that absorbs"),
        ("-surf 0.2 inf -prop 0 0 -1 -image dark 0.5 0.1", "mirror"),
        ("-beam focus 1.3", "exceeds the index 1"),
        ("-beam focus 0.5 radial -polarization 1 0 0 1", "-polarization"),
        ("-beam condenser 0 0.5 -asym", "no one direction"),
        ("-image iscat 0.9 0.1", "needs -surf"),
        ("-image phase 0.5 0.1 -prop 1 0 1", "no direct light"),
        ("-image dark 0.9 100", "field of view"),
        ("-defocus 1", "needs -image"),
        ("-scan plane z 0 1 3", "has a place"),
        ("-beam dipole 0 0 1 -power 1", "-power"),
    ],
)
def test_impossible_instruments_are_refused(run, arguments, message):
    assert message in run(f"-size 0.2 -lambda 0.6 -grid 8 {arguments}", status=1).stderr
