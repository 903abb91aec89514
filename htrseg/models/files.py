"""From a model's name to its file."""

import os
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from importlib.util import find_spec
from os import PathLike, fspath
from pathlib import Path

from htrseg.errors import InputError
from htrseg.formats import pretrained
from htrseg.formats.model_file import ModelFile

WEIGHTS = Path(__file__).parents[1] / "weights"
HUB = "hf:"
_BEST = "best.safetensors"


def bundled_models() -> dict[str, Path]:
    return {path.stem: path for path in sorted(WEIGHTS.glob("*.safetensors"))}


def model_path(name_or_path: str | PathLike[str], download: bool = True) -> Path:
    """The file of a bundled name, of a run folder, of `hf:OWNER/NAME`, or the file itself.

    For a model in the layout of `transformers`, it is the folder.
    """
    name, bundled = fspath(name_or_path), bundled_models()
    if name.startswith(HUB):
        return _from_hub(name, download)
    path = bundled.get(name, Path(name))
    if path.is_dir():
        if pretrained.is_pretrained(path):
            return _complete(path, name)
        if (path / pretrained.CONFIG).is_file() and not (path / _BEST).is_file():
            raise InputError(f"{path} holds no TrOCR: its model_type is not {pretrained.KIND}")
        path = path / _BEST
    if not path.is_file():
        raise InputError(f"no model {path}: give a file, or one of {', '.join(bundled)}")
    return path


def model_name(name_or_path: str | PathLike[str]) -> str:
    """One that means the same from any folder."""
    name = fspath(name_or_path)
    return name if name.startswith(HUB) or name in bundled_models() else str(Path(name).absolute())


def base_beside(model: ModelFile) -> Path | None:
    """The file that a model borrows its frozen part from, if that lies in its folder."""
    name = (model.settings.get("base") or {}).get("name")
    path = model.path.parent / Path(name).name if name and model.path else None
    return path if path and path.is_file() else None


def link_base(folder: Path, base: Path) -> None:
    """So that the models in a folder find it. Where links cannot be made, they ask for --base."""
    link, target = folder / base.name, base.resolve()
    with suppress(OSError):
        if link.is_symlink() and not link.exists():
            link.unlink()
        link.symlink_to(target)


def need_transformers() -> None:
    """Before it is imported, which is when it reads these."""
    os.environ.update(HF_HUB_DISABLE_TELEMETRY="1", DISABLE_SAFETENSORS_CONVERSION="1")
    if not find_spec("transformers"):
        raise InputError("TrOCR needs an extra: pip install 'htrseg[hf]'")


def _complete(folder: Path, name: str) -> Path:
    if cause := _lacking(folder):
        raise InputError(f"{name}: {cause}")
    return folder


def _lacking(folder: Path) -> str | None:
    return pretrained.lacking_companions(folder) or pretrained.lacking_weights(folder)


def _from_hub(name: str, download: bool) -> Path:
    """`hf:OWNER/NAME/FILE` names another file than `model.safetensors`."""
    os.environ["HF_HUB_DISABLE_TELEMETRY"] = "1"
    from huggingface_hub import hf_hub_download

    parts = name.removeprefix(HUB).split("/")
    repository, file = "/".join(parts[:2]), "/".join(parts[2:])

    def fetch(file: str) -> Path:
        with _fetching(name):
            return Path(hf_hub_download(repository, file, local_files_only=not download))

    folder = None
    if not file:
        with suppress(InputError):  # Other models need no config.
            folder = fetch(pretrained.CONFIG).parent
    if not (folder and pretrained.is_pretrained(folder)):
        return fetch(file or "model.safetensors")
    if download and _lacking(folder):
        need_transformers()
        with _fetching(name):
            _fill(folder, repository)
    return _complete(folder, name)


def _fill(snapshot: Path, repository: str) -> None:
    """The weights come last, in one form, and only if they will be of use."""
    from huggingface_hub import snapshot_download

    def fetch(*files: str) -> None:
        snapshot_download(repository, revision=snapshot.name, allow_patterns=list(files))

    fetch(*pretrained.SMALL_FILES)
    if not pretrained.lacking_companions(snapshot):
        for form in pretrained.WEIGHT_FILES:
            if pretrained.lacking_weights(snapshot):
                fetch(pretrained.CONFIG, *form)  # It warns where nothing matches.


@contextmanager
def _fetching(name: str) -> Iterator[None]:
    try:
        yield
    except Exception as error:  # the hub's errors and those of its HTTP client have no common class
        cause = str(error).partition("\n")[0]
        raise InputError(f"{name} cannot be fetched: {cause}") from error
