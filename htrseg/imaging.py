"""Image files, and the pages of PDFs and TIFFs, as upright pixels."""

import io
import warnings
from collections.abc import Iterator
from contextlib import contextmanager, nullcontext
from functools import cached_property, lru_cache
from pathlib import Path
from typing import TYPE_CHECKING, BinaryIO

import numpy as np
from numpy.typing import NDArray
from PIL import ExifTags, Image, ImageSequence, UnidentifiedImageError
from PIL.TiffImagePlugin import TiffImageFile

from htrseg import zips
from htrseg.errors import InputError
from htrseg.places import label, page_path, real_file, split_page

if TYPE_CHECKING:
    from htrseg.pdf_pages import PdfPage

type Grey = NDArray[np.uint8]
"""(H, W), 0 is black."""
type Colour = NDArray[np.uint8]
"""(H, W, 3), red first."""
type Mask = NDArray[np.bool_]
"""(H, W), true on ink."""

IMAGE_SUFFIXES = (
    ".jpg",
    ".jpeg",
    ".png",
    ".tif",
    ".tiff",
    ".jp2",
    ".j2k",
    ".jpx",
    ".webp",
    ".bmp",
    ".pdf",
)
MAX_PIXELS = 400_000_000
Image.MAX_IMAGE_PIXELS = MAX_PIXELS  # Pillow's own limit is below the size of real scans

_DECODERS = ("JPEG", "PNG", "TIFF", "JPEG2000", "WEBP", "BMP")
_TIFF_SUFFIXES = (".tif", ".tiff")
_PORTABLE = {".jpg": "JPEG", ".jpeg": "JPEG", ".png": "PNG", ".tif": "TIFF", ".tiff": "TIFF"}
_DAMAGE = (OSError, SyntaxError, ValueError, TypeError, EOFError, LookupError)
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
        if not isinstance(image, Image.Image):
            return np.asarray(_converted(image.render(), mode))
        turn = _TO_UPRIGHT.get(_orientation(image))
        image.draft(mode, None)  # for grey, a JPEG then skips its colour planes
        plain = _converted(image, mode)
        return np.asarray(plain if turn is None else plain.transpose(turn))


def image_size(path: str | Path) -> tuple[int, int]:
    """Width and height of the upright image, from its header alone."""
    with _opened(path) as image:
        turned = isinstance(image, Image.Image) and _orientation(image) in (5, 6, 7, 8)
        return (image.height, image.width) if turned else (image.width, image.height)


def is_pdf(path: Path) -> bool:
    return split_page(path)[0].suffix.lower() == ".pdf"


def pages_of(file: Path) -> list[Path]:
    """The file itself, unless it has several. One that cannot be read fails in its turn."""
    suffix, count = file.suffix.lower(), 1
    try:
        if suffix == ".pdf":
            from htrseg.pdf_pages import count_pages

            count = count_pages(file)
        elif suffix in _TIFF_SUFFIXES:
            count = len(_page_frames(file))
    except (*_DAMAGE, Image.DecompressionBombError):
        return [file]
    return [page_path(file, number + 1) for number in range(count)] if count > 1 else [file]


def portable_suffix(path: Path) -> str:
    """Its own if other programs can be trusted to open the file, else that of a PNG."""
    return path.suffix if path.suffix.lower() in _PORTABLE else ".png"


def portable_image(path: Path, suffix: str) -> bytes:
    """A file of that kind which every program shows as we see it: the very file, if it is one."""
    format, stream = _PORTABLE[suffix.lower()], io.BytesIO()
    with _opened(path) as image:
        plain = (
            isinstance(image, Image.Image)
            and (image.format, split_page(path)[1]) == (format, None)
            and image.mode in ("1", "L", "RGB")
            and Image.Image.getexif(image).get(ExifTags.Base.Orientation, 1) == 1
        )
    pixels = load_image(path, "L" if plain else "RGB")  # which a cut-off file must not get past
    if plain:
        return zips.read_bytes(path)
    is_grey = (pixels[..., :2] == pixels[..., 1:]).all()
    options = {"JPEG": {"quality": 92}, "PNG": {"compress_level": 3}}.get(format, {})
    Image.fromarray(pixels[..., 0] if is_grey else pixels).save(stream, format, **options)
    return stream.getvalue()


@contextmanager
def _opened(path: str | Path | BinaryIO) -> Iterator[Image.Image | PdfPage]:
    path = Path(path) if isinstance(path, str) else path
    try:
        if isinstance(path, Path) and is_pdf(path):
            from htrseg.pdf_pages import open_page

            with open_page(*split_page(path)) as page:
                _check_size(page.most_pixels)
                yield page
        else:
            with _picture(path) as image:
                _check_size(image.width * image.height)
                yield image
    except (*_DAMAGE, Image.DecompressionBombError) as error:
        name = label(path) if isinstance(path, Path) else path
        raise InputError(f"{name}: {_cause(error)}") from error


def _check_size(pixels: int) -> None:
    if pixels > MAX_PIXELS:
        raise InputError(_TOO_LARGE)


def _cause(error: Exception) -> str:
    if isinstance(error, InputError):
        return str(error)
    if isinstance(error, Image.DecompressionBombError):
        return _TOO_LARGE
    if isinstance(error, UnidentifiedImageError):
        return "not a JPEG, PNG, TIFF, JPEG 2000, WebP or BMP image, or cut off"
    return getattr(error, "strerror", None) or f"the image is damaged or cut off ({error})"


@contextmanager
def _picture(path: Path | BinaryIO) -> Iterator[Image.Image]:
    """At the frame that the path means."""
    if not isinstance(path, Path):
        with _decoder(path) as image:
            yield image
        return
    file, number = split_page(path)
    with _decoder(file) as image:
        if isinstance(image, TiffImageFile) and (number or image.is_animated):
            frames = _page_frames(file)
            if number is None and len(frames) > 1:
                raise InputError(f"this TIFF has {len(frames)} pages, where one image is needed")
            if (number or 1) > len(frames):
                raise InputError(f"the TIFF has only {len(frames)} pages")
            image.seek(frames[(number or 1) - 1])
        yield image


@contextmanager
def _decoder(source: Path | BinaryIO) -> Iterator[Image.Image]:
    # Pillow warns of odd metadata and of sizes that are refused here anyway. It gets a file
    # object because it maps a named TIFF into memory, and then mistakes a turned one's size.
    with (
        warnings.catch_warnings(action="ignore"),
        zips.open_file(source) if isinstance(source, Path) else nullcontext(source) as file,
    ):
        if not file.read(1):
            raise InputError("the file is empty: it was cut off, or never written")
        with Image.open(file, formats=_DECODERS) as image:
            yield image


def _page_frames(file: Path) -> list[int]:
    status = real_file(file).stat()
    return _frames_at(file, status.st_size, status.st_mtime_ns)


@lru_cache(maxsize=16)
def _frames_at(file: Path, _size: int, _modified: int) -> list[int]:
    """Thumbnails, the levels of a pyramid and masks are frames too, but not pages."""
    smaller_copy_or_mask, kinds = 0b101, []
    with _decoder(file) as image:
        if not isinstance(image, TiffImageFile) or not image.is_animated:
            return [0]
        try:
            for frame in ImageSequence.Iterator(image):
                kinds.append(frame.getexif().get(ExifTags.Base.NewSubfileType, 0))
        except _DAMAGE:
            kinds.append(0)  # Where the file is cut off, one page fails and says so.
    return [index for index, kind in enumerate(kinds) if not kind & smaller_copy_or_mask] or [0]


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
