import base64
import io
from itertools import combinations, product

import numpy as np
import pytest
from PIL import Image
from pydantic import ValidationError
from safetensors.numpy import load

from plurality.scenes import folder as folders
from plurality.scenes import render as scene
from plurality.scenes.factors import Factor, read_factors
from plurality.scenes.folder import load_picture, picture_files
from plurality.scenes.settings import PictureSettings
from plurality.settings import InputError
from plurality.stages import render
from plurality.stages.task import Failure
from tests.inputs.cells import run_stage


def rendered(size=32, **written):
    settings = PictureSettings(**written)
    return run_stage(render, settings.recipe(size), files=settings.files())


@pytest.fixture
def folder(tmp_path):
    """Ten pictures whose grey level tells their number."""
    folder = tmp_path / "pictures"
    folder.mkdir()
    for number in range(10):
        Image.new("L", (20 + number, 30), 20 * number).save(folder / f"p{number}.png")
    return folder


def test_a_sphere_equals_its_closed_form():
    size, radius = 32, scene.SHAPES["sphere"][0]
    picture = scene.Renderer(size).render(scene.Scene(1, 0, 2, position=(0.3, -0.2), turn=1))
    rays = scene._camera_rays(2 * size)
    offset = np.array([0.3, -0.2, radius]) - scene.CAMERA
    along = rays @ offset
    depth = radius**2 - offset @ offset + along**2
    normals = ((along - np.sqrt(depth.clip(0)))[:, None] * rays - offset) / radius
    normals[depth < 0] = 0, 0, 1
    ground = scene.CAMERA - rays * scene.CAMERA[2] / rays[:, 2:]
    colours = np.array(scene.FLOORS["navy"])[(ground[:, :2] // scene.TILE).sum(axis=1).astype(int) % 2]
    colours[depth >= 0] = scene.COLOURS["red"]
    lit = colours * (scene.AMBIENT + (1 - scene.AMBIENT) * (normals @ scene.LIGHT).clip(0))[:, None]
    assert np.abs(picture - lit.reshape(size, 2, size, 2, 3).mean(axis=(1, 3))).max() < 0.51


def test_objects_are_large_and_stay_inside_the_picture():
    renderer = scene.Renderer(32)
    corners = product([-scene.MAX_SHIFT, scene.MAX_SHIFT], repeat=2)
    for shape, corner, turn in product(range(5), corners, np.linspace(0, np.pi, 8)):
        red, blue = (renderer.render(scene.Scene(shape, colour, 0, corner, turn)) for colour in (0, 5))
        covered = (red != blue).any(axis=2)
        assert covered.sum() > 50
        assert covered[1:-1, 1:-1].sum() >= 0.92 * covered.sum()


def test_every_change_of_one_factor_shows():
    renderer = scene.Renderer(32)
    for factor, values in enumerate(scene.FACTORS.values()):
        labels = np.eye(3, dtype=int)[factor] * np.arange(len(values))[:, None]
        pictures = [renderer.render(scene.Scene(*label, (0, 0), 0.5)).astype(int) for label in labels]
        for one, other in combinations(pictures, 2):
            assert (np.abs(one - other).max(axis=2) > 20).sum() > 25


@pytest.mark.parametrize("size", [32, 64])
def test_the_stage_stores_pictures_with_their_labels(size):
    result = rendered(size, train=300, held_out=100)
    arrays = load(result.artifact)
    assert arrays["train"].shape == (300, size, size, 3)
    assert [len(set(column)) for column in arrays["train_factors"].T] == [5, 8, 8]
    assert not {bytes(picture) for picture in arrays["train"]} & {bytes(p) for p in arrays["held_out"]}
    corners = zip(arrays["held_out_factors"][:, 2], map(bytes, arrays["held_out"][:, -1, 0]), strict=True)
    assert len(set(corners)) == 8
    strip = Image.open(io.BytesIO(base64.b64decode(result.data["held_out_samples"])))
    assert np.array_equal(strip, np.concatenate(arrays["held_out"][:96]))
    assert rendered(size, train=300, held_out=100).artifact == result.artifact


def test_held_out_pictures_do_not_depend_on_the_training_count():
    few, many = (load(rendered(train=train, held_out=8).artifact) for train in (8, 20))
    assert np.array_equal(few["held_out"], many["held_out"])
    assert np.array_equal(few["train"], many["train"][:8])


def test_a_folder_is_split_by_seed_and_keeps_its_labels(folder, tmp_path):
    table = tmp_path / "factors.csv"
    table.write_text("file,number\n" + "".join(f"p{n}.png,{n}\n" for n in reversed(range(10))))
    written = {"folder": folder, "factors": table, "held_out_share": 0.3}
    assert PictureSettings(**written).check() == (7, 3)
    splits = [load(rendered(**written, seed=seed).artifact) for seed in (0, 0, 1)]
    for arrays in splits:
        greys = np.concatenate([arrays["train"], arrays["held_out"]])[:, 0, 0, 0]
        labels = np.concatenate([arrays["train_factors"], arrays["held_out_factors"]])[:, 0]
        assert sorted(labels) == list(range(10))
        assert np.array_equal(greys, 20 * labels)
    first, again, other = (arrays["held_out_factors"].tolist() for arrays in splits)
    assert first == again != other


def test_a_folder_without_factors(folder):
    result = rendered(folder=folder)
    assert (result.data["source"], result.data["factors"]) == ("folder", {})
    assert load(result.artifact)["held_out_factors"].shape == (2, 0)
    assert str(folder) not in PictureSettings(folder=folder).recipe(32).model_dump_json()


def test_stray_files_are_passed_over(folder):
    for name in (".DS_Store", "._p0.png", "Thumbs.db", "__MACOSX/p0.png", ".cache/p0.png", "more/P.JPG"):
        (folder / name).parent.mkdir(exist_ok=True)
        (folder / name).write_bytes(b"?")
    assert [file.name for file in picture_files(folder)] == ["P.JPG"] + [f"p{n}.png" for n in range(10)]


@pytest.mark.parametrize(
    ("mode", "colour", "suffix", "expected"),
    [
        ("1", 1, "png", (255, 255, 255)),
        ("LA", (90, 255), "png", (90, 90, 90)),
        ("I;16", 128 * 257, "png", (128, 128, 128)),
        ("P", (10, 200, 30), "png", (10, 200, 30)),
        ("RGBA", (255, 0, 0, 0), "png", (255, 255, 255)),
        ("RGB", (10, 200, 30), "jpg", (10, 200, 30)),
        ("CMYK", (255, 0, 0, 0), "jpg", (0, 255, 255)),
    ],
)
@pytest.mark.parametrize("shape", [(1, 1), (700, 300)])
def test_any_mode_and_size(tmp_path, mode, colour, suffix, expected, shape):
    Image.new(mode, shape, colour).save(tmp_path / f"a.{suffix}")
    picture = np.asarray(load_picture(tmp_path / f"a.{suffix}", 32), int)
    assert picture.shape == (32, 32, 3)
    assert np.abs(picture - expected).max() <= 2


def test_exif_orientation(tmp_path):
    upright = Image.new("RGB", (64, 96), "blue")
    upright.paste("red", (0, 0, 64, 48))
    exif = Image.Exif()
    exif[0x0112] = 6
    upright.rotate(90, expand=True).save(tmp_path / "phone.jpg", exif=exif)
    picture = np.asarray(load_picture(tmp_path / "phone.jpg", 32))
    assert picture[[2, 2, -3, -3], [2, -3, 2, -3]].argmax(axis=1).tolist() == [0, 0, 2, 2]


def test_corrupt_pictures_are_named(folder):
    Image.effect_noise((64, 64), 50).save(folder / "cut.png")
    (folder / "cut.png").write_bytes((folder / "cut.png").read_bytes()[:1000])
    outcome = rendered(folder=folder)
    assert isinstance(outcome, Failure)
    assert "cut.png is not a readable" in outcome.cause
    (folder / "cut.png").write_text("<html>")
    with pytest.raises(InputError, match=r"cut\.png is not a readable"):
        PictureSettings(folder=folder).check()


def test_limits_and_shortages(folder, tmp_path, monkeypatch):
    with pytest.raises(InputError, match="8 for training and 2 held out, where the game needs 4"):
        PictureSettings(folder=folder).check(4)
    with pytest.raises(InputError, match="Cannot read the folder"):
        PictureSettings(folder=tmp_path / "absent").check()
    with pytest.raises(ValidationError, match="need a `folder`"):
        PictureSettings(factors="factors.csv")
    monkeypatch.setattr(folders, "MAX_PIXELS", 28 * 30)
    with pytest.raises(InputError, match=r"p9\.png has more than the limit"):
        PictureSettings(folder=folder).check()
    monkeypatch.setattr(folders, "MAX_PICTURES", 9)
    with pytest.raises(InputError, match="limit of 9 pictures"):
        PictureSettings(folder=folder).check()


@pytest.fixture
def factors_of(tmp_path):
    def read(text, names=("a.png", "cats/b.png", "cats/c.jpg")):
        (tmp_path / "factors.csv").write_bytes(text.encode())
        return read_factors(tmp_path / "factors.csv", tmp_path, [tmp_path / name for name in names])

    return read


@pytest.mark.parametrize(
    "text",
    [
        "file,colour,size\na.png,red,0.5\ncats/b.png,blue,10\ncats/c.jpg,red,2\n",
        "\ufeffMine;;\r\nFile Name;colour;size\r\nC.JPG; RED ;2\r\na.png;red;0.5\r\nb.png;blue;10\r\n",
        "colour,size,photo\nred,0.5,a\nblue,10,b\nred,2,c\nred,0.5,a\n",
        "Made,today\n,path,colour,size\n0,./a.png,red,0.5\n1,D:\\x\\cats\\b.png,blue,10\n2,/x/cats/c.jpg,red,2\n",
    ],
)
def test_factor_tables(factors_of, text):
    assert factors_of(text) == {
        "colour": Factor(["blue", "red"], [1, 0, 1]),
        "size": Factor(["0.5", "2", "10"], [0, 2, 1]),
    }


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("a.png,red\nb.png,red\nc.jpg,red\n", "line 1: expected a header"),
        ("file,colour\na.png,red\n", r"no row for cats/b\.png and 1 more"),
        ("file,colour\nz.png,red\n", r"line 2: 'z\.png' is not a picture"),
        ("file,colour\na.png,red\na.png,blue\n", "line 3: .* another row on line 2"),
        ("file,colour\na.png,red\nb.png,\nc.jpg,red\n", "line 3: no value for 'colour'"),
        ("file,colour,Colour\na.png,red,red\n", "line 1: 2 columns are called 'colour'"),
        ("file,colour\na.png,red,dark\n", "line 2: 3 cells under 2 headings"),
    ],
)
def test_doubtful_factor_tables_name_the_cause(factors_of, text, message):
    with pytest.raises(InputError, match=rf"factors\.csv.*{message}"):
        factors_of(text)


def test_a_name_that_fits_two_pictures(factors_of):
    with pytest.raises(InputError, match="matches 2 pictures"):
        factors_of("file,kind\n1.png,cat\n", ["cats/1.png", "dogs/1.png"])


def test_a_numbered_factor_is_not_taken_for_the_pictures_names(factors_of):
    assert factors_of("legs,id\n2,1\n2,2\n", ["1.png", "2.png"]) == {"legs": Factor(["2"], [0, 0])}
