"""Lists of spheres and of voxels, contours and granules."""

import platform

import pytest
from conftest import ADDA


@pytest.mark.parametrize(
    "name, text",
    [
        ("pair.csv", "x,y,z,r\n7,7,6.4,0.5\n7,7,7.6,0.5\n"),
        ("pair.csv", "Pair 2, of size 1\nRadius;Z;Y;X;Note\n0,5;6,4;7;7;low\n0,5;7,6;7;7;high\n"),
        ("pair.csv", "id,x,y,z,diameter\n1,7,7,6.4,1\n2,7,7,7.6,1\n"),
        ("pair.csv", "radius (um),x (um),y (um),z (um)\n0.5,7,7,6.4\n0.5,7,7,7.6\n"),
        ("pair.txt", "# Two beads: x, y, z, diameter in um\n7 7 6.4 1\n7 7 7.6 1\n"),
        ("pair.txt", "2\nx_um y_um z_um r_nm charge\n7 7 6.4 500 0.1\n7 7 7.6 500 0.2\n"),
        (
            "pair.targ",
            "2 2.0 1 1 1 = NS\ntitle\n1 0 0 = A_1\n0 1 0 = A_2\nx y z a\n0 0 0 0.5 1 1 1\n0 0 1.2 0.5 1 1 1\n",
        ),
    ],
)
def test_a_list_of_two_spheres_is_a_bisphere(run, tmp_path, name, text):
    (tmp_path / name).write_text(text)
    common = "-grid 10 -m 2.5 0.1 -prop 1 0 1"
    assert run(f"-shape spheres {name} {common}")["Cext"] == pytest.approx(
        run(f"-shape bisphere 1.2 -size 1 {common}")["Cext"], rel=1e-3
    )


@pytest.mark.parametrize("rows", [("0 0 0 0.6 2", "0 0 0 1 1"), ("0 0 0 1 1", "0 0 0 0.6 2")])
def test_a_sphere_inside_another_is_a_core_in_any_order(run, tmp_path, rows):
    (tmp_path / "spheres").write_text("\n".join(rows))
    common = "-m 1.33 0 1.7 0.3 -grid 12 -scheme classic"
    coated = run(f"-shape coated 0.6 -size 2 {common}")
    assert run(f"-shape spheres spheres {common}")["Cabs"] == pytest.approx(coated["Cabs"], rel=1e-4)


def test_a_hidden_domain_is_warned_of(run, tmp_path):
    (tmp_path / "spheres").write_text("0 0 0 1 2\n0 0 0 1 1\n")
    assert "domain 1 has no voxels" in run("-shape spheres spheres -m 1.3 0 1.5 0 -prognosis").stderr


def test_centres_two_apart_have_radius_one(run, tmp_path):
    (tmp_path / "centres.pos").write_text("0.d0 0.d0 0.d0\n2.d0 0.d0 0.d0\n3.d0 1.7321d0 0.d0\n")
    inputs = run("-shape spheres centres.pos -prognosis").record["inputs"]
    assert inputs["equivalent_radius"] == pytest.approx(3 ** (1 / 3))


def shape_dat(count, materials="1 1 1"):
    header = f"rod\n{count}\n1 0 0 = A_1\n0 1 0 = A_2\n1 1 1 = spacings\n0 0 0 = offset\nJA IX IY IZ ICOMP\n"
    return header + "".join(f"{i + 1} {i} 0 0 {materials}\n" for i in range(3))


@pytest.mark.parametrize("text", [shape_dat("3 1 = NAT, NIN"), "z,y,x\n0,0,0\n0,0,1\n0,0,2\n"])
def test_voxel_files(run, tmp_path, text):
    (tmp_path / "rod").write_text(text)
    assert "box dimensions: 3x1x1" in run("-shape read rod -prognosis").stdout


def test_anisotropic_voxels_are_dropped_only_as_adda(run, tmp_path):
    (tmp_path / "rod").write_text(shape_dat("3", "1 2 2"))
    (tmp_path / "plain").write_text(shape_dat("3"))
    own = run("-shape read rod -m 1.5 0 1.2 0.1 -dpl 10")
    assert own["Cext"] == pytest.approx(run("-shape read plain -anisotr -m 1.5 0 1.2 0.1 1.2 0.1 -dpl 10")["Cext"])
    dropped, plain = (run(f"-shape read {name} -m 1.5 0", program=ADDA) for name in ("rod", "plain"))
    assert dropped["Cext"] == plain["Cext"]
    assert "only the first is used" in run("-shape read rod -prognosis", program=ADDA).stderr


@pytest.mark.parametrize("form", ["text", "ddscat7"])
def test_a_voxel_file_keeps_its_spacings(run, form):
    saved = run(f"-grid 8 -rect_dip 1 1 2 -eq_rad 1 -scheme classic -save_geom ball -sg_format {form}")
    read = f"-shape read {saved.folder / 'ball'} -eq_rad 1"
    assert run(read)["Cext"] == pytest.approx(saved["Cext"], rel=1e-4)
    assert "spacings" not in run(f"{read} -rect_dip 2 2 4 -prognosis").stderr
    overridden, as_adda = run(f"{read} -rect_dip 1 1 1 -pol cldr"), run(f"{read} -pol cldr", program=ADDA)
    assert as_adda["Cext"] == pytest.approx(overridden["Cext"], rel=1e-4)
    assert "records the spacings 1 1 2" in overridden.stderr and "records the spacings 1 1 2" in as_adda.stderr


@pytest.mark.parametrize("scheme", ["-scheme classic", "-boundary smooth", "-boundary filtered"])
def test_three_hundred_domains_of_one_index_are_one(run, tmp_path, scheme):
    (tmp_path / "one").write_text("".join(f"{i % 10} {i // 10 % 6} {i // 60} 0.45\n" for i in range(300)))
    (tmp_path / "many").write_text("".join(f"{i % 10} {i // 10 % 6} {i // 60} 0.45 {i + 1}\n" for i in range(300)))
    common = f"-grid 20 -size 2 {scheme}"
    many = run(f"-shape spheres many {common} -m {' 1.4 0.1' * 300}")
    assert many["Cext"] == pytest.approx(run(f"-shape spheres one {common} -m 1.4 0.1")["Cext"], rel=1e-3)


def test_shrunken_granules_are_warned_of(run):
    common = "-grid 16 -size 4 -m 1.5 0 1.2 0 -seed 1 -prognosis"
    assert "1.857, 38% less" in run(f"{common} -granul 0.1 3").stderr
    assert "-granul" not in run(f"{common} -granul 0.1 1").stderr


@pytest.mark.skipif(platform.machine() != "x86_64", reason="fused multiplications round the ties another way")
@pytest.mark.parametrize("grid, voxels_in_adda", [(15, 947), (25, 4320), (35, 11886)])
def test_centres_on_a_contour_fall_as_in_adda(run, tmp_path, grid, voxels_in_adda):
    (tmp_path / "contour").write_text("0 0\n2 1\n4 1\n5 4\n3 6\n1 4\n0 5\n")
    result = run(f"-shape axisymmetric contour -grid {grid} -prognosis", program=ADDA)
    assert f"occupied dipoles: {voxels_in_adda}\n" in result.stdout
