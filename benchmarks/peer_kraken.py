"""Segments images with kraken, and prints the CPU seconds that took.

Run it in kraken's environment. Its arguments are pairs: an image, and the PAGE file to write.
"""

import sys
import time
from pathlib import Path

import torch
from kraken.configs import SegmentationInferenceConfig
from kraken.serialization import serialize
from kraken.tasks import SegmentationTaskModel
from PIL import Image

torch.set_num_threads(1)
model = SegmentationTaskModel.load_model()
config = SegmentationInferenceConfig(accelerator="cpu", num_threads=1)
seconds = 0.0
for path, output in zip(sys.argv[1::2], sys.argv[2::2], strict=True):
    began, image = time.process_time(), Image.open(path)
    lines = model.predict(image, config)
    seconds += time.process_time() - began
    Path(output).write_text(serialize(lines, image.size, template="pagexml"), "utf-8")
print(seconds)
