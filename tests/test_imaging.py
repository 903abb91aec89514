import numpy as np
import pytest
from PIL import ExifTags, Image

from htrseg import imaging
from htrseg.errors import InputError
from htrseg.imaging import image_size, load_image

GREY = np.kron([[0, 51, 102], [153, 204, 255]], np.ones((16, 16))).astype(np.uint8)
# What a viewer does to the stored pixels for each EXIF orientation.
UPRIGHT = {
    1: GREY,
    2: GREY[:, ::-1],
    3: GREY[::-1, ::-1],
    4: GREY[::-1],
    5: GREY.T,
    6: GREY.T[:, ::-1],
    7: GREY.T[::-1, ::-1],
    8: GREY.T[::-1],
}


@pytest.mark.parametrize("orientation", UPRIGHT)
@pytest.mark.parametrize("name", ["a.jpg", "a.png", "a.tif", "lzw.tif"])
def test_exif_orientation_is_applied_once(tmp_path, name, orientation):
    exif = Image.Exif()
    exif[ExifTags.Base.Orientation] = orientation
    options = {"compression": "tiff_lzw"} if name == "lzw.tif" else {}
    Image.fromarray(GREY).save(tmp_path / name, exif=exif, **options)
    np.testing.assert_allclose(load_image(tmp_path / name), UPRIGHT[orientation], atol=2)
    assert image_size(tmp_path / name) == UPRIGHT[orientation].shape[::-1]


@pytest.mark.parametrize(
    "name", ["RGB.jpg", "CMYK.jpg", "P.png", "LA.png", "RGBA.png", "CMYK.tif", "RGB.tif"]
)
def test_colour_modes_give_the_same_grey(tmp_path, name):
    Image.fromarray(GREY).convert(name.split(".")[0]).save(tmp_path / name)
    image = load_image(tmp_path / name)
    assert image.dtype == np.uint8
    np.testing.assert_allclose(image, GREY, atol=2)


@pytest.mark.parametrize(("name", "order"), [("a.png", "<"), ("a.tif", "<"), ("a.tif", ">")])
def test_16_bits_are_scaled(tmp_path, name, order):
    Image.fromarray((GREY.astype(int) * 257).astype(f"{order}u2")).save(tmp_path / name)
    assert (load_image(tmp_path / name) == GREY).all()


def test_1_bit_is_black_and_white(tmp_path):
    Image.fromarray(GREY > 127).save(tmp_path / "a.tif", compression="group4")
    assert (load_image(tmp_path / "a.tif") == (GREY > 127) * 255).all()


def test_what_is_transparent_is_paper(tmp_path):
    Image.fromarray(np.dstack([0 * GREY] * 3 + [255 - GREY])).save(tmp_path / "a.png")
    assert (load_image(tmp_path / "a.png") == GREY).all()


def test_one_image_may_have_a_thumbnail_but_not_a_second_page(tmp_path):
    image, other = Image.fromarray(GREY), Image.new("L", (6, 4))
    image.save(tmp_path / "two.tif", save_all=True, append_images=[other])
    with pytest.raises(InputError, match="2 pages"):
        load_image(tmp_path / "two.tif")
    other.encoderinfo = {"tiffinfo": {ExifTags.Base.NewSubfileType: 1}}
    image.save(tmp_path / "one.tif", save_all=True, append_images=[other])
    assert (load_image(tmp_path / "one.tif") == GREY).all()


@pytest.mark.parametrize("name", ["a.jpg", "a.png", "a.tif"])
@pytest.mark.parametrize("share", [0, 0.02, 0.7])
def test_a_cut_off_file_is_refused(tmp_path, name, share):
    path = tmp_path / name
    Image.fromarray(np.random.default_rng(0).integers(256, size=(64, 64), dtype="u1")).save(path)
    path.write_bytes(path.read_bytes()[: int(share * path.stat().st_size)])
    with pytest.raises(InputError, match="cut off"):
        load_image(path)


@pytest.mark.parametrize("side", [20_001, 60_000])
def test_the_limit_is_checked_from_the_header(tmp_path, side):
    path = tmp_path / "a.jpg"
    Image.fromarray(GREY).save(path)
    path.write_bytes(path.read_bytes().replace(b"\x08\0\x20\0\x30", b"\x08" + side.to_bytes(2) * 2))
    assert side**2 > imaging.MAX_PIXELS
    with pytest.raises(InputError, match="400 megapixels"):
        load_image(path)


def test_a_missing_file_is_named(tmp_path):
    with pytest.raises(InputError, match=r"gone\.jpg: No such file"):
        image_size(tmp_path / "gone.jpg")


@pytest.mark.parametrize("name", ["a.jp2", "a.webp", "ten-bits-in-sixteen.png"])
def test_rarer_files_give_the_same_pixels(tmp_path, name):
    ramp = np.arange(256, dtype=np.uint8).reshape(16, 16)
    stored = ramp.astype(np.uint16) * 4 if name.endswith("png") else ramp
    Image.fromarray(stored).save(tmp_path / name, lossless=True)
    assert np.array_equal(load_image(tmp_path / name), ramp)
