"""Prints the CPU seconds that kraken takes to segment images. Run it in kraken's environment."""

import sys
import time

import torch
from kraken.configs import SegmentationInferenceConfig
from kraken.tasks import SegmentationTaskModel
from PIL import Image

torch.set_num_threads(1)
model = SegmentationTaskModel.load_model()
config = SegmentationInferenceConfig(accelerator="cpu", num_threads=1)
began = time.process_time()
for path in sys.argv[1:]:
    model.predict(Image.open(path), config)
print(time.process_time() - began)
