"""As peer_kraken.py, for PP-OCR. Run it in an environment that has rapidocr.

With --read before the pairs it reads the lines too.
"""

import os
import sys
import time
from xml.etree.ElementTree import Element, ElementTree, SubElement

os.environ["ORT_DISABLE_TELEMETRY"] = "1"
from rapidocr import RapidOCR

NAMESPACE = "http://schema.primaresearch.org/PAGE/gts/pagecontent/2013-07-15"

engine = RapidOCR(params={"EngineConfig.onnxruntime.intra_op_num_threads": 1})
seconds, reads = 0.0, sys.argv[1] == "--read"
files = sys.argv[1 + reads :]
for path, output in zip(files[::2], files[1::2], strict=True):
    began = time.process_time()
    found = engine(path, use_cls=False, use_rec=reads, text_score=0.0)
    seconds += time.process_time() - began
    root = Element("PcGts", xmlns=NAMESPACE)
    region = SubElement(SubElement(root, "Page"), "TextRegion", id="r")
    for number, box in enumerate([] if found.boxes is None else found.boxes):
        points = " ".join(f"{x:.0f},{y:.0f}" for x, y in box)
        line = SubElement(region, "TextLine", id=f"l{number}")
        SubElement(line, "Coords", points=points, conf=f"{found.scores[number]:.4f}")
        if reads:
            SubElement(SubElement(line, "TextEquiv"), "Unicode").text = found.txts[number]
    ElementTree(root).write(output, "utf-8")
print(seconds)
