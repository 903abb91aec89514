"""Imports `ultralytics` so that it sends, downloads and installs nothing."""

import os
import shutil
from contextlib import suppress
from importlib import import_module
from pathlib import Path
from typing import Any

import cv2
import torch
from PIL import Image

from htrseg.errors import InputError

_SWITCHES = {
    "YOLO_OFFLINE": "1",
    "YOLO_AUTOINSTALL": "false",
    "YOLO_VERBOSE": "false",
    "ULTRALYTICS_SAFE_LOAD": "1",
}


def _environment() -> dict[str, str]:
    """With settings of its own, so that the user's are neither followed nor changed."""
    folder = Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache", "htrseg")
    with suppress(OSError):  # It then finds another place itself.
        folder.mkdir(parents=True, exist_ok=True)
    return _SWITCHES | {"YOLO_CONFIG_DIR": str(folder)}


def ultralytics(module: str) -> Any:
    """One of its modules. What the import does to the environment and other libraries is undone."""
    before = dict(os.environ), Image.open, torch.save, cv2.getNumThreads()
    os.environ.update(_environment())
    try:
        return import_module(f"ultralytics.{module}")
    except ModuleNotFoundError as error:
        raise InputError("YOLO and RT-DETR need an extra: pip install 'htrseg[yolo]'") from error
    finally:
        os.environ.clear()
        os.environ.update(before[0])
        Image.open, torch.save = before[1:3]
        cv2.setNumThreads(before[3])


def prepare_for_training() -> None:
    """Only in a process of our own. The processes that its trainer starts inherit all this."""
    from matplotlib import font_manager

    utils = ultralytics("utils")
    os.environ.update(_environment())
    utils.SETTINGS.update({key: False for key, value in utils.SETTINGS.items() if value is True})
    # It would download this font for its plots, even with plots off.
    shutil.copy(font_manager.findfont("DejaVu Sans"), utils.USER_CONFIG_DIR / "Arial.ttf")
