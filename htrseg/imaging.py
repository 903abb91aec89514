"""Image files as upright pixels."""

import warnings
from collections.abc import Iterator
from contextlib import contextmanager
from functools import cached_property
from pathlib import Path
from typing import BinaryIO, TypeAlias

import numpy as np
from numpy.typing import NDArray
from PIL import ExifTags, Image, ImageSequence, UnidentifiedImageError
from PIL.TiffImagePlugin import TiffImageFile

from htrseg.errors import InputError

Grey: TypeAlias = NDArray[np.uint8]
"""(H, W), 0 is black."""
Colour: TypeAlias = NDArray[np.uint8]
"""(H, W, 3), red first."""
Mask: TypeAlias = NDArray[np.bool_]
"""(H, W), true on ink."""

IMAGE_SUFFIXES = (".jpg", ".jpeg", ".png", ".tif", ".tiff", ".jp2", ".webp", ".bmp")
MAX_PIXELS = 400_000_000
Image.MAX_IMAGE_PIXELS = MAX_PIXELS  # Pillow's own limit is below the size of real scans

_DECODERS = ("JPEG", "PNG", "TIFF", "JPEG2000", "WEBP", "BMP")
_TOO_LARGE = f"the image has more than {MAX_PIXELS // 10**6} megapixels"
_TO_UPRIGHT = {
    2: Image.Transpose.FLIP_LEFT_RIGHT,
    3: Image.Transpose.ROTATE_180,
    4: Image.Transpose.FLIP_TOP_BOTTOM,
    5: Image.Transpose.TRANSPOSE,
    6: Image.Transpose.ROTATE_270,
    7: Image.Transpose.TRANSVERSE,
    8: Image.Transpose.ROTATE_90,
}


class Scan:
    """A page's pixels, from a file or an array. Each form is made when it is first asked for."""

    def __init__(self, source: Path | Grey | Colour) -> None:
        self._source = source

    @cached_property
    def grey(self) -> Grey:
        return self._pixels("L")

    @cached_property
    def colour(self) -> Colour:
        return self._pixels("RGB")

    def _pixels(self, mode: str) -> NDArray[np.uint8]:
        if isinstance(self._source, Path):
            return load_image(self._source, mode)
        return np.asarray(Image.fromarray(self._source).convert(mode))


def load_image(path: str | Path | BinaryIO, mode: str = "L") -> NDArray[np.uint8]:
    """Read-only, as a viewer shows it: turned by its EXIF tag, on white. `mode` is L or RGB."""
    with _opened(path) as image:
        turn = _TO_UPRIGHT.get(_orientation(image))
        image.draft(mode, None)  # for grey, a JPEG then skips its colour planes
        plain = _converted(image, mode)
        return np.asarray(plain if turn is None else plain.transpose(turn))


def image_size(path: str | Path) -> tuple[int, int]:
    """Width and height of the upright image, from its header alone."""
    with _opened(path) as image:
        width, height = image.size
        return (height, width) if _orientation(image) in (5, 6, 7, 8) else (width, height)


@contextmanager
def _opened(path: str | Path | BinaryIO) -> Iterator[Image.Image]:
    try:
        # Pillow warns of odd metadata and of sizes that are refused here anyway. It gets a file
        # object because it maps a named TIFF into memory, and then mistakes a turned one's size.
        with (
            warnings.catch_warnings(action="ignore"),
            Path(path).open("rb") if isinstance(path, str | Path) else path as file,
            Image.open(file, formats=_DECODERS) as image,
        ):
            if image.width * image.height > MAX_PIXELS:
                raise InputError(_TOO_LARGE)
            if isinstance(image, TiffImageFile) and (pages := _count_pages(image)) > 1:
                raise InputError(f"this TIFF has {pages} pages; save each as a file of its own")
            yield image
    except InputError as error:
        raise InputError(f"{path}: {error}") from None
    except Image.DecompressionBombError:
        raise InputError(f"{path}: {_TOO_LARGE}") from None
    except UnidentifiedImageError:
        raise InputError(
            f"{path}: not a JPEG, PNG, TIFF, JPEG 2000, WebP or BMP image, or cut off"
        ) from None
    except (OSError, SyntaxError, ValueError, TypeError, EOFError) as error:
        cause = getattr(error, "strerror", None) or f"the image is damaged or cut off ({error})"
        raise InputError(f"{path}: {cause}") from error


def _count_pages(image: TiffImageFile) -> int:
    """Thumbnails, the levels of a pyramid and masks are frames too, but not pages."""
    smaller_copy_or_mask = 0b101
    kinds = [
        frame.getexif().get(ExifTags.Base.NewSubfileType, 0)
        for frame in ImageSequence.Iterator(image)
    ]
    image.seek(0)
    return sum(not kind & smaller_copy_or_mask for kind in kinds)


def _orientation(image: Image.Image) -> int:
    """The EXIF orientation that is still to be applied."""
    if isinstance(image, TiffImageFile):
        return 1  # Pillow turns a TIFF itself
    # The PNG class's own method would decode the pixels, to look behind them.
    return Image.Image.getexif(image).get(ExifTags.Base.Orientation, 1)


def _converted(image: Image.Image, mode: str) -> Image.Image:
    if image.mode.startswith("I;16"):
        return _deep_to_grey(image).convert(mode)
    if image.mode in ("I", "F"):
        raise InputError("signed and 32-bit pixels have no fixed white; save it with 8 or 16 bits")
    if (image.mode, mode) == ("LAB", "L"):
        return image.getchannel("L")
    if image.has_transparency_data:
        layer = image.convert("RGBA")
        return Image.composite(layer.convert(mode), Image.new(mode, layer.size, "white"), layer)
    return image if image.mode == mode else image.convert(mode)


def _deep_to_grey(image: Image.Image) -> Image.Image:
    """Pillow's own conversion would clip 12-bit and 16-bit pixels instead of scaling them."""
    tags = image.tag_v2 if isinstance(image, TiffImageFile) else {}
    bits, deep = tags.get(ExifTags.Base.BitsPerSample, (16,))[0], np.asarray(image)
    if (used := int(deep.max()).bit_length()) <= 12:  # cameras put 10 or 12 bits into 16
        bits = min(bits, max(8, used + used % 2))
    pixels = (deep >> (bits - 8)).astype(np.uint8)
    white_is_zero = tags.get(ExifTags.Base.PhotometricInterpretation) == 0
    return Image.fromarray(~pixels if white_is_zero else pixels)
