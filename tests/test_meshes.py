"""Meshes: the body that they enclose, whatever their format and their flaws."""

import struct

import numpy as np
import pytest
from conftest import BUILD, ROOT

pytestmark = pytest.mark.skipif(not (BUILD / "lib" / "libaureole_mesh.so").exists(), reason="built without meshes")
OCTAHEDRON = (ROOT / "examples" / "octahedron.obj").read_text()
QUADS = [(0, 1, 3, 2), (4, 6, 7, 5), (0, 4, 5, 1), (2, 3, 7, 6), (0, 2, 6, 4), (1, 5, 7, 3)]


def corners(low, high):
    return [(x, y, z) for x in (low[0], high[0]) for y in (low[1], high[1]) for z in (low[2], high[2])]


def box(low, high):
    """Its faces, wound outward."""
    return [[corners(low, high)[i] for i in quad] for quad in QUADS]


def inward(faces):
    return [face[::-1] for face in faces]


def triangles(faces):
    return [[face[0], face[i], face[i + 1]] for face in faces for i in range(1, len(face) - 1)]


def row(values):
    return " ".join(map(str, values)) + "\n"


def obj(faces):
    return "".join("".join("v " + row(v) for v in face) + "f " + row(range(-len(face), 0)) for face in faces)


def stl(faces):
    loops = ("".join("vertex " + row(v) for v in face) for face in triangles(faces))
    return "solid\n" + "".join(f"facet normal 0 0 0\nouter loop\n{v}endloop\nendfacet\n" for v in loops) + "endsolid\n"


def binary_stl(faces):
    records = [struct.pack("<12fH", 0, 0, 0, *np.ravel(face), 0) for face in triangles(faces)]
    return b"solid".ljust(80) + struct.pack("<I", len(records)) + b"".join(records)


def write(path, contents):
    path.write_bytes(contents if isinstance(contents, bytes) else contents.encode())


def voxels_and_volume(run, name, grid):
    result = run(f"-shape mesh {name} -grid {grid} -scheme classic -prognosis")
    count = int(result.stdout.split("occupied dipoles:")[1].split()[0])
    return count, 4 / 3 * np.pi * result.record["inputs"]["equivalent_radius"] ** 3


CUBE, CORE = box((0, 0, 0), (4, 4, 4)), box((1, 1, 1), (3, 3, 3))
LEFT, RIGHT = box((0, 0, 0), (2, 4, 4)), box((2, 0, 0), (4, 4, 4))
FIRST, SECOND = box((0, 0, 0), (3, 3, 3)), box((1, 2, 1), (4, 4, 4))
L_OUTLINE = [(0, 2), (0, 0), (4, 0), (4, 4), (3, 4), (3, 2)]
L_PRISM = [[(x, y, 1) for x, y in L_OUTLINE], [(x, y, 0) for x, y in L_OUTLINE[::-1]]] + [
    [(*a, 0), (*b, 0), (*b, 1), (*a, 1)] for a, b in zip(L_OUTLINE, np.roll(L_OUTLINE, -1, axis=0), strict=True)
]

# All span 4 along x, with whole volumes.
BODIES = {
    "overlap": (FIRST + SECOND, 41),
    "overlap with a mirrored part": (FIRST + inward(SECOND), 41),
    "overlap with shared edges": (box((0, 0, 0), (4, 1, 1)) + box((0, 0, 0), (1, 3, 1)), 6),
    "overlap with a shared face": (CUBE + LEFT, 64),
    "apart, one mirrored": (box((0, 0, 0), (1, 2, 2)) + inward(box((2, 0, 0), (4, 2, 2))), 12),
    "face to face": (LEFT + RIGHT, 64),
    "face to face, one mirrored": (LEFT + inward(RIGHT), 64),
    "edge to edge": (box((0, 0, 0), (2, 2, 1)) + inward(box((2, 2, 0), (4, 4, 1))), 8),
    "cavity": (CUBE + inward(CORE), 56),
    "cavity, all inward": (inward(CUBE) + CORE, 56),
    "island in a cavity": (CUBE + inward(box((1, 1, 1), (3, 3, 3))) + box((1.25,) * 3, (2.25,) * 3), 57),
    "buried solid": (CUBE + CORE, 64),
    "mixed windings": (CUBE[:2] + inward(CUBE[2:]), 64),
    "cavity with mixed windings": (CUBE + CORE[:4] + inward(CORE[4:]), 56),
    "repeated face": (CUBE + CUBE[:1], 64),
    "repeated face beside a shared one": (LEFT + RIGHT + LEFT[:1], 64),
    "double-sided": (CUBE + inward(CUBE), 64),
    "concave faces": (L_PRISM, 10),
}


@pytest.mark.parametrize("name", BODIES)
def test_the_body_is_the_union_less_the_cavities(run, tmp_path, name):
    faces, volume = BODIES[name]
    write(tmp_path / "body.obj", obj(faces))
    assert voxels_and_volume(run, "body.obj", 16) == (64 * volume, pytest.approx(volume, rel=1e-4))


def test_voxel_centres_on_a_shared_face_are_inside(run, tmp_path):
    write(tmp_path / "body.obj", obj(LEFT + RIGHT))
    assert voxels_and_volume(run, "body.obj", 5)[0] == 125


def test_a_turned_overlap_keeps_its_volume(run, tmp_path):
    turn = np.linalg.qr(np.random.default_rng(1).normal(size=(3, 3)))[0]
    write(tmp_path / "body.stl", binary_stl(np.array(FIRST + inward(SECOND)) @ turn))
    assert voxels_and_volume(run, "body.stl", 8)[1] == pytest.approx(41, rel=1e-4)


def test_a_buried_solid_is_warned_of(run, tmp_path):
    write(tmp_path / "body.obj", obj(CUBE + CORE))
    assert "so they are solid" in run("-shape mesh body.obj -prognosis").stderr


BLOCK, POINTS = box((0, 0, 0), (2, 1, 1)), corners((0, 0, 0), (2, 1, 1))
LISTS = "".join(map(row, POINTS)) + "".join("4 " + row(quad) for quad in QUADS)
PLY = "ply\nformat {} 1.0\nelement vertex 8\n" + "".join(f"property float {axis}\n" for axis in "xyz")
PLY += "element face 6\nproperty list uchar int vertex_indices\nend_header\n"
TETRAHEDRA = [(1, 2, 4, 8), (1, 2, 6, 8), (1, 3, 4, 8), (1, 3, 7, 8), (1, 5, 6, 8), (1, 5, 7, 8)]
FILES = {
    "marked.obj": "\ufeff" + obj(BLOCK),
    "capitals.stl": stl(BLOCK).upper(),
    "rounded.stl": stl(np.array(triangles(BLOCK)) + np.random.default_rng(2).uniform(-1e-6, 1e-6, (12, 3, 3))),
    "binary.stl": binary_stl(BLOCK),
    "text.ply": PLY.format("ascii") + LISTS,
    "binary.ply": PLY.format("binary_little_endian").encode()
    + np.array(POINTS, "<f4").tobytes()
    + b"".join(struct.pack("<B4i", 4, *quad) for quad in QUADS),
    "block.off": "OFF\n# a block\n8 6 12\n" + LISTS,
    "two.msh": "$MeshFormat\n2.2 0 8\n$EndMeshFormat\n$Nodes\n8\n"
    + "".join(row((i + 1, *point)) for i, point in enumerate(POINTS))
    + "$EndNodes\n$Elements\n7\n7 15 2 0 1 1\n"
    + "".join(row((i + 1, 3, 2, 0, 1, *np.add(quad, 1))) for i, quad in enumerate(QUADS))
    + "$EndElements\n",
    "four.msh": "$MeshFormat\n4.1 0 8\n$EndMeshFormat\n$Nodes\n1 8 1 8\n3 1 0 8\n1\n2\n3\n4\n5\n6\n7\n8\n"
    + "".join(map(row, POINTS))
    + "$EndNodes\n$Elements\n1 6 1 6\n3 1 4 6\n"
    + "".join(row((i + 1, *nodes)) for i, nodes in enumerate(TETRAHEDRA))
    + "$EndElements\n",
}


@pytest.mark.parametrize("name", FILES)
def test_formats(run, tmp_path, name):
    write(tmp_path / name, FILES[name])
    assert voxels_and_volume(run, name, 8) == (128, pytest.approx(2, rel=1e-5))


@pytest.mark.parametrize("name", FILES)
def test_a_file_that_is_cut_short_is_refused(run, tmp_path, name):
    for part in (0.3, 0.6, 0.8, 0.9):
        write(tmp_path / name, FILES[name][: int(part * len(FILES[name]))])
        message = run(f"-shape mesh {name}", status=1).stderr
        assert name in message and ("cut short" in message or not name.endswith(".stl"))


def test_an_inner_wall_is_refused(run, tmp_path):
    write(tmp_path / "body.obj", obj(LEFT + RIGHT[1:]))
    assert "remove the walls inside" in run("-shape mesh body.obj", status=1).stderr


def test_a_mesh_is_the_body_that_it_encloses(run, tmp_path):
    (tmp_path / "body.obj").write_text(OCTAHEDRON)
    rows = [line.split() for line in OCTAHEDRON.splitlines()]
    vertices = np.array([row[1:] for row in rows if row[0] == "v"], float) + 1e3
    faces = [vertices[[int(index) - 1 for index in row[1:]]].ravel() for row in rows if row[0] == "f"]
    records = b"".join(struct.pack("<12fH", 0, 0, 0, *face, 0) for face in faces)
    (tmp_path / "body.STL").write_bytes(b"solid".ljust(80) + struct.pack("<I", 8) + records)
    common = "-grid 14 -m 2.5 0.1"
    built_in = run(f"-shape superellipsoid 1 1 2 2 -size 2 {common}")
    for name in ("body.obj", "body.STL"):
        result = run(f"-shape mesh {name} {common}")
        assert result.record["inputs"]["equivalent_radius"] == pytest.approx(np.pi ** (-1 / 3))
        assert result["Cext"] == pytest.approx(built_in["Cext"], rel=1e-3)


def test_an_open_mesh_is_refused(run, tmp_path):
    (tmp_path / "open.obj").write_text(OCTAHEDRON.replace("f 1 4 6", ""))
    assert "not closed; 3 edges" in run("-shape mesh open.obj", status=1).stderr
