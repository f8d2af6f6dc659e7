"""Tables as people and programs write them: read rightly, or refused."""

import numpy as np
import pytest

# Each gives 1.5 + 0.2i at 0.5 um.
TABLES = {
    "a.yml": "DATA:\n  - type: tabulated nk\n    data: |\n        0.4 1.4 1.0E-001\n        0.6 1.6 0.3\n",
    "b.yml": "DATA:\n- type: formula 2\n  wavelength_range: 0.3 1\n  coefficients: 0.25 0.8 0.05\n"
    "- type: tabulated k\n  data: |\n    0.4 0.1\n    0.6 0.3\n",
    "blocks.csv": "wl,n\r\n0.4,1.4\r\n0.6,1.6\r\n,\r\nwl,k\r\n0.4,0.1\r\n0.6,0.3\r\n",
    "semicolons.csv": "\ufeffMy film, 2024\nWavelength (nm);N;K\n\n400;1,4;0,1\n600;1,6;0,3\n",
    "swapped.txt": "k\tn\tlambda [µm]\n0.1\t1.4\t0.4\t\n0.3\t1.6\t0.6\t\n",
    "bare.txt nm": "600 1.6 0.3 3.9\n400 1.4 0.1 3.8\n",
    "energy.txt eV": "2\n3.09960496 1.4 0.1\n2.06640331 1.6 0.3\n",
    "numbered.txt um": "0 0 0 0\n1 0.4 1.4 0.1\n2 0.6 1.6 0.3\n",
    "ddscat": "title\n1 2 3 0 0 = columns for wave, Re(n), Im(n), eps1, eps2\nwave n k\n0.6\t1.6 0.3\n0.4 1.4 0.1\n",
    "permittivity": "title\n1 0 0 2 3 = columns\nwave e1 e2\n0.4 1.95 0.28\n0.6 2.47 0.96\n",
    "dust.lnk": "# comment\n2 1.8\n0.4 1.4 0.1\n0.6 1.6 0.3\n",
    "kappa.csv": "wavelength (um),n,kappa\n0.4,1.4,0.1\n0.6,1.6,0.3\n",
    "greek.csv nm": "λ,ε₁,ϵ2\n400,1.95,0.28\n600,2.47,0.96\n",
    "primes.txt": "lambda/nm n' n''\n400 1.4 0.1\n600 1.6 0.3\n",
    "words.txt": "Water\n\nWaveleng (mic)\tReal Index\tImag Index\n0.4\t1.4\t0.1\n0.6\t1.6\t0.3\n",
    "phrases.txt": "Wavelength in nm Refractive index Extinction coefficient\n400 1.4 0.1\n600 1.6 0.3\n",
    "quoted.csv": '"Wavelength, µm","n_real","n_imag"\n"0,4","1,4","0,1"\n"0,6","1,6","0,3"\n',
    "commas.txt nm": "400 1,4 0,1\n600 1,6 0,3\n",
    "less_one.txt": " silicate\n 0.25 = radius (micron)\n 2 = wavelengths\n wave(um) eps_1-1 eps_2 Re(n)-1 Im(n)\n"
    "0.6 1.47 0.96 0.6 0.3\n0.4 0.95 0.28 0.4 0.1\n",
    "aria.ri": "#FORMAT=WAVN N K DN DK\n25000 1.4 0.1 0 0\n21000 1.476190476 NaN 0 0\n16666.66667 1.6 0.3 0 0\n",
    "comment.dat": "#A silicate\n#Rows: 2\n#Wavelength (micron) n  k\n0.4 1.4 0.1\n0.6 1.6 0.3\n",
    "imd.nk": ";  A film\n;\n;  Lambda (A)    n    k\n;------\n4000 1.4 0.1\n6000 1.6 0.3\n",
    "ellipsometer.mat": "Units=eV,E1E2\nBegin of array\n3.09960496 1.95 .28\n2.06640331 2.47 .96\nEnd of array\nEnd\n",
    "woollam.mat": "Film by sputtering\nAngstroms\nNK\n4000\t1.4\t0.1\n6000\t1.6\t0.3\n",
    "versus.txt": "Opt. Const. of B-Spline vs. nm\n400\t1.4\t0.1\t\n600\t1.6\t0.3\t\n",
    "unit_row.txt": "Wavelength\tn\tk\n[nm]\t[-]\t[-]\n400\t1.4\t0.1\n600\t1.6\t0.3\n",
    "unit_name.csv": "nm,n,k\n400,1.4,0.1\n600,1.6,0.3\n",
    "both.txt": "eV um n k R\n3.09960496 0.4 1.4 0.1 0.03\n2.06640331 0.6 1.6 0.3 0.07\n",
    "x_ray.txt": " Si Density=2.33\n Energy(eV), Delta, Beta\n 3.09960496 -0.4 0.1\n 2.06640331 -0.6 0.3\n",
    "metres.txt": "% wavelength(m) Re(eps) Im(eps)\n4d-7 1.95 0.28\n6.D-7 2.47 0.96\n",
    "terahertz.txt THz": "749.481145 1.4 0.1\n499.6540967 1.6 0.3\n",
    "wavenumber.txt cm-1": "25000 1.4 0.1\n16666.66667 1.6 0.3\n",
    "engineers.txt": "lambda_um n -k\n0.4 1.4 -0.1\n0.6 1.6 -0.3\n",
    "gaps.csv": "wl (um),n,k\n0.3,,0\n0.4,1.4,\n0.6,1.6,\n0.7,,0.4\n",
    "first_gap.csv": "nm,n,k\n300,,0\n400,1.4,\n600,1.6,0.3\nSource: Smith and Jones 2020\n",
    "pandas.csv": ",wavelength_nm,n,k\n7,400,1.4,0.1\n9,600,1.6,0.3\n",
    "comment_blocks.txt": "# wavelength(nm) n\n400 1.4\n600 1.6\n# wavelength k\n400 0.1\n600 0.3\n",
    "count_first.txt": "2 1.8\n# lambda[um] k n\n0.4 0.1 1.4\n0.6 0.3 1.6\n",
    "ddscat_cited": "permittivity, eps\n1 2 3 0 0 0 wave, n, k\nwave n k\n0.4 1.4 0.1 Philipp (1973)\n0.6 1.6 0.3\n",
    "ddscat_ev": "3 rows\n-1 2 -3 0 0\nE n-1 k\n3.09960496 0.4 0.1\n2.06640331 0.6 0.3\n",
    "ddscat_eps": "title\n1 0 0 -2 3\nwave e1-1 e2\n0.4 0.95 0.28\n0.6 1.47 0.96\n",
}


def index_from(run, arguments):
    return run(f"-m_file {arguments} -lambda 0.5 -grid 2 -prognosis").record["inputs"]["refractive_indices"]


@pytest.mark.parametrize("name", TABLES)
def test_tables_of_optical_constants(run, tmp_path, name):
    (tmp_path / name.split()[0]).write_bytes(TABLES[name].encode())
    assert index_from(run, name) == [pytest.approx([1.5, 0.2])]


def test_a_catalogues_zeros_for_k_do_not_narrow_its_range(run, tmp_path):
    (tmp_path / "glass.yml").write_text(
        "DATA:\n- type: formula 3\n  wavelength_range: 0.39 2\n  coefficients: 2.5 0.015 -2\n"
        "- type: tabulated k\n  data: |\n    0.28 -0.0\n    0.29 -0.0\n"
    )
    assert index_from(run, "glass.yml") == [pytest.approx([1.6, 0])]


@pytest.mark.parametrize(
    "text, message",
    [
        ("wl,n,k\n400,1.4,0.1\n600,1.6,0.3\n", "put um, nm, eV"),
        ("A 50 nm film\n0.4 1.4 0.1\n0.6 1.6 0.3\n", "put um, nm, eV"),
        ("lambda/um n k\n0.6 1.4 0.1\n0.7 1.6 0.3\n", "covers 0.6 to 0.7 um, not 0.5"),
        ("lambda/um n k\n0.4 1.4 0.1\n0.6 1.6\n", "line 3"),
        ("0.4 -4.4 0.1\n0.6 -16 0.3\n", "look like a permittivity"),
        ("# Dielectric function of glass\num\n0.4 2.1 0\n0.6 2.1 0\n", "speaks of a permittivity"),
        ("lambda/um n loss\n0.4 1.4 0.1\n0.6 1.6 0.3\n", "'loss' is not understood"),
        ("lambda/um n k*1e3\n0.4 1.4 100\n0.6 1.6 300\n", "'k*1e3' is not understood"),
        ("lambda/um,n,alpha (1/cm)\n0.4,1.4,100\n0.6,1.6,300\n", "is not understood"),
        ("# lambda/um psi tau\n0.4 1.4 0.1\n0.6 1.6 0.3\n", "'psi' is not understood"),
        ("lambda/um n eps2\n0.4 1.4 0.1\n0.6 1.6 0.3\n", "name both parts"),
        ("lambda/um n k n k\n0.4 1.4 0.1 2 0\n0.6 1.6 0.3 2 0\n", "two columns give n"),
        ("eV\n3.1 0.4 1.4 0.1\n2.48 0.5 1.5 0.2\n2.067 0.6 1.6 0.3\n", "two columns seem to give the wavelength"),
        ("um\n0.4 1.4\n0.6 1.6\n\n0.4 0.1\n0.6 0.3\n", "come again"),
        ("nm\tn\tk\n400\t1.4\t0.1\n1,600\t1.6\t0.3\n", "comma in '1,600' is unclear"),
        ("um n k\n0.4 1.4 0.1\nsecond sample\n0.6 1.6 0.3\n", "line 3"),
    ],
)
def test_unclear_optical_constants_are_refused(run, tmp_path, text, message):
    (tmp_path / "table").write_text(text)
    assert message in run("-m_file table -lambda 0.5", status=1).stderr


def test_the_log_says_how_each_file_was_read(run, tmp_path):
    (tmp_path / "glass").write_text("E (eV),R,e1,e2\n2,0.04,2.25,0\n3,0.04,2.25,0\n")
    (tmp_path / "angles").write_text("0 0 0\n0 90 0\n")
    log = run("-m_file glass -lambda 0.5 -grid 2 -orient list angles -prognosis").log
    assert "energy in eV, (unused), eps1, eps2, by the heading on line 1" in log
    assert "Read angles for -orient: 2 rows of alpha, beta, gamma, by position" in log


@pytest.mark.parametrize(
    "text",
    [
        ",alpha,beta,gamma\n0,10,20,30\n1,40,50,60\n",
        "alpha (rad),beta (rad),gamma (rad)\n0.17453293,0.34906585,0.52359878\n0.6981317,0.87266463,1.04719755\n",
        "# angles in radians\n0.17453293 0.34906585 0.52359878\n0.6981317 0.87266463 1.04719755\n",
        "γ [°]\tβ [°]\tα [°]\tweight\n30\t20\t10\t2\n60\t50\t40\t2\n",
        "label,alpha,beta,gamma\nfirst one,10,20,30\nsecond,40,50,60\n",
    ],
)
def test_lists_of_orientations(run, tmp_path, text):
    (tmp_path / "list").write_text(text, encoding="utf-8")
    folder = run("-grid 2 -orient list list").folder
    angles = np.loadtxt(folder / "orientations.csv", delimiter=",", skiprows=1, usecols=(0, 1, 2))
    assert angles == pytest.approx(np.array([[10, 20, 30], [40, 50, 60]]))


@pytest.mark.parametrize(
    "option, text, message",
    [
        ("-orient list", "yaw pitch roll\n10 20 30\n", "'yaw' is not understood"),
        ("-orient list", "alpha,beta,gamma,share\n10,20,30,0.5\n", "may or may not be weight"),
        ("-orient list", "alpha beta gamma\n0 10 20 30\n", "the heading has 3 names"),
        ("-orient list", "0,1,2\n10.0,20.0,30.0\n", "pandas"),
        ("-near_field points", "r,theta,phi\n1,20,30\n", "'r' is not understood"),
        ("-shape spheres", "# x y z size\n0 0 0 1\n", "'size' is not understood"),
        ("-shape spheres", "3\n0 0 0 1\n2 0 0 1\n", "3 rows are declared, but 2 follow"),
        ("-shape spheres", "0 0 0\n30 0 0\n", "no column of radii"),
        ("-shape axisymmetric", "theta,radius\n0,1\n90,2\n180,1\n", "'theta' is not understood"),
        ("-shape read", "u,v,w\n0,0,0\n", "'u' is not understood"),
    ],
)
def test_a_heading_that_is_not_understood_is_not_read_by_position(run, tmp_path, option, text, message):
    (tmp_path / "rows").write_text(text)
    assert message in run(f"{option} rows", status=1).stderr


def test_stated_lengths_are_converted_where_the_runs_unit_is_known(run, tmp_path):
    (tmp_path / "glass").write_text("um n\n0.4 1.5\n0.6 1.5\n")
    (tmp_path / "bead").write_text("x y z radius (nm)\n0 0 0 40\n")
    (tmp_path / "points").write_text("x_nm y_nm z_um\n100 0 0.2\n")
    result = run("-shape spheres bead -near_field points points -m_file glass -lambda 0.5 -grid 4")
    assert result.record["inputs"]["equivalent_radius"] == pytest.approx(0.04)
    assert result.table("NearField-Y")[0, :3] == pytest.approx([0.1, 0, 0.2])
    in_nm = run("-shape spheres bead -lambda 500 -grid 4")
    assert in_nm["Qext"] == pytest.approx(result["Qext"]) and "-lambda must be in that unit" in in_nm.stderr


@pytest.mark.parametrize("damage", ["nan", "n/a", "about 1", "１", "#REF!"])
@pytest.mark.parametrize(
    "option, heading, rest",
    [
        ("-shape spheres", "x y z r", ["0 0 1", "3 0 0 1"]),
        ("-shape read", "x y z", ["0 0", "3 0 0"]),
        ("-shape axisymmetric", "rho z", ["0", "0 0", "1 1", "0 2"]),
        ("-orient list", "alpha beta gamma", ["0 0", "3 0 0"]),
        ("-near_field points", "x y z", ["0 0", "3 0 0"]),
        ("-lambda 2.5 -m_file", "lambda/um n k", ["1.5 0", "2 1.5 0", "3 1.5 0"]),
    ],
)
def test_a_damaged_first_row_is_not_taken_for_a_title(run, tmp_path, option, heading, rest, damage):
    (tmp_path / "rows").write_text(f"{heading}\n{damage} " + "\n".join(rest), encoding="utf-8")
    assert "rows, line 2" in run(f"{option} rows", status=1).stderr
