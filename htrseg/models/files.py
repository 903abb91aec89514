"""From a model's name to its file."""

import os
from contextlib import suppress
from os import PathLike, fspath
from pathlib import Path

from htrseg.errors import InputError
from htrseg.formats.model_file import ModelFile

WEIGHTS = Path(__file__).parents[1] / "weights"
HUB = "hf:"


def bundled_models() -> dict[str, Path]:
    return {path.stem: path for path in sorted(WEIGHTS.glob("*.safetensors"))}


def model_path(name_or_path: str | PathLike[str], download: bool = True) -> Path:
    """The file of a bundled name, of a run folder, of `hf:OWNER/NAME`, or the file itself."""
    name, bundled = fspath(name_or_path), bundled_models()
    if name.startswith(HUB):
        return _from_hub(name, download)
    path = bundled.get(name, Path(name))
    if path.is_dir():
        path = path / "best.safetensors"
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


def _from_hub(name: str, download: bool) -> Path:
    """`hf:OWNER/NAME/FILE` names another file than `model.safetensors`."""
    os.environ["HF_HUB_DISABLE_TELEMETRY"] = "1"
    from huggingface_hub import hf_hub_download

    parts = name.removeprefix(HUB).split("/")
    repository, file = "/".join(parts[:2]), "/".join(parts[2:]) or "model.safetensors"
    try:
        return Path(hf_hub_download(repository, file, local_files_only=not download))
    except Exception as error:  # its errors and those of its HTTP client have no common class
        raise InputError(f"{name} cannot be fetched: {str(error).splitlines()[0]}") from error
