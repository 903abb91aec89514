PYTHON ?= python$(shell cat .python-version)
# kraken installs on no later Python.
KRAKEN_PYTHON ?= python3.13
VENV ?= .venv
BIN = $(VENV)/bin
CORPUS ?= ../shared/corpus
PAGES ?= $(CORPUS)/val
KRAKEN ?= .venv-kraken
PPOCR ?= .venv-ppocr
STUDY ?= build/study
PRINT ?= ../shared/hierarchy/pages
LIGHT ?= build/hierarchy

.PHONY: test lint format bench ratios study hierarchy

test: $(BIN)/pytest
	OMP_NUM_THREADS=1 $(BIN)/pytest -q -n auto --maxprocesses 4 --dist loadfile

lint: $(BIN)/pytest
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

format: $(BIN)/pytest
	$(BIN)/ruff check --fix .
	$(BIN)/ruff format .

bench: $(BIN)/pytest $(KRAKEN)/bin/kraken $(PPOCR)/bin/rapidocr
	$(BIN)/python benchmarks/speed.py $(PAGES) --every 4 --kraken $(KRAKEN)/bin/python \
		--ppocr $(PPOCR)/bin/python --tesseract fra

ratios: $(BIN)/pytest
	$(BIN)/python benchmarks/ratios.py $(dir $(CORPUS))

# Each row and each model is made only if it is missing: delete it from $(STUDY) to make it again.
ROWS = $(patsubst %,$(STUDY)/%.json,lines hi-sam yolo rt-detr kraken ppocr)
TRAIN = OMP_NUM_THREADS=1 $(BIN)/htrseg train --overwrite --device cpu -o $(@D)
ROW = $(BIN)/python benchmarks/study.py row $@
COLLECTION = cremma-mss-18

study: $(ROWS)
	$(BIN)/python benchmarks/study.py table docs/study.md $(ROWS)

$(STUDY)/hi-sam-run/best.safetensors: | $(BIN)/pytest
	$(TRAIN) hi-sam-frozen --base hf:facebook/sam-vit-base --minutes 16 --set data.views=1 \
		--data $(CORPUS)/train/$(COLLECTION) --val $(CORPUS)/val/$(COLLECTION)

$(STUDY)/yolo-run/best.safetensors: | $(BIN)/pytest
	$(TRAIN) yolo --data $(CORPUS) --minutes 16 --set model.size=768

$(STUDY)/rt-detr-run/best.safetensors: | $(BIN)/pytest
	$(TRAIN) rt-detr --data $(CORPUS) --minutes 4 --set model.size=384 --set data.batch=2

$(STUDY)/%-tuned.safetensors: $(STUDY)/%-run/best.safetensors
	$(BIN)/htrseg gridsearch $(CORPUS) --model $< -o $@ --overwrite

$(STUDY)/lines.json: htrseg/weights/lines.safetensors | $(BIN)/pytest
	$(ROW) '`lines`, bundled' $(CORPUS) --model lines

$(STUDY)/hi-sam.json: $(STUDY)/hi-sam-run/best.safetensors
	$(ROW) 'Hi-SAM-B, frozen encoder' $(CORPUS) --model $<

$(STUDY)/yolo.json: $(STUDY)/yolo-tuned.safetensors
	$(ROW) 'YOLO11n at 768' $(CORPUS) --model $<

$(STUDY)/rt-detr.json: $(STUDY)/rt-detr-tuned.safetensors
	$(ROW) 'RT-DETR-L at 384' $(CORPUS) --model $<

$(STUDY)/kraken.json: | $(BIN)/pytest $(KRAKEN)/bin/kraken
	$(ROW) 'kraken 7.1.1' $(CORPUS) --peer $(KRAKEN)/bin/python

$(STUDY)/ppocr.json: | $(BIN)/pytest $(PPOCR)/bin/rapidocr
	$(ROW) 'PP-OCRv6 small' $(CORPUS) --peer $(PPOCR)/bin/python

LIGHT_ROWS = $(patsubst %,$(LIGHT)/%.json,lines lines-alone hi-sam mobile-hi-sam mobile-sam)
LIGHT_ROW = $(BIN)/python benchmarks/hierarchy.py row $@
BACKBONE = hf:timm/resnet18.a1_in1k

hierarchy: $(LIGHT_ROWS)
	$(BIN)/python benchmarks/hierarchy.py table docs/light-models.md $(LIGHT_ROWS)

$(LIGHT)/hi-sam-run/best.safetensors: $(STUDY)/hi-sam-run/best.safetensors
	$(TRAIN) hi-sam-frozen --from $< --minutes 7 \
		--set data.views=1 --set data.lines=3 --set validations=1 \
		$(addprefix --data ,$(wordlist 1,6,$(sort $(wildcard $(PRINT)/train/*.xml)))) \
		--val $(PRINT)/val/DasWeL_875683061_0072.xml

$(LIGHT)/mobile-hi-sam-run/best.safetensors: | $(BIN)/pytest
	$(TRAIN) mobile-hi-sam-narrow --base $(BACKBONE) --data $(PRINT)/train --epochs 100 \
		--set validations=8

$(LIGHT)/mobile-sam-run/best.safetensors: | $(BIN)/pytest
	$(TRAIN) mobile-sam-narrow --base $(BACKBONE) --data $(PRINT)/train --epochs 150

$(LIGHT)/lines.json: htrseg/weights/lines.safetensors | $(BIN)/pytest
	$(LIGHT_ROW) '`lines` and `paragraphs`, the default' $(PRINT)/val --model lines --grouping paragraphs

$(LIGHT)/lines-alone.json: htrseg/weights/lines.safetensors | $(BIN)/pytest
	$(LIGHT_ROW) '`lines` alone' $(PRINT)/val --model lines --grouping none

$(LIGHT)/hi-sam.json: $(LIGHT)/hi-sam-run/best.safetensors
	$(LIGHT_ROW) 'Hi-SAM-B, frozen encoder' $(PRINT)/val --model $<

$(LIGHT)/mobile-hi-sam.json: $(LIGHT)/mobile-hi-sam-run/best.safetensors
	$(LIGHT_ROW) '`mobile-hi-sam-narrow` on ResNet-18' $(PRINT)/val --model $<

$(LIGHT)/mobile-sam.json: $(LIGHT)/mobile-sam-run/best.safetensors
	$(LIGHT_ROW) '`mobile-sam-narrow` on ResNet-18' $(PRINT)/val --model $<

$(BIN)/pytest: pyproject.toml
	$(PYTHON) -m venv $(VENV)
	$(BIN)/pip install -e ".[dev]"
	touch $@

$(KRAKEN)/bin/kraken:
	$(KRAKEN_PYTHON) -m venv $(KRAKEN)
	$(KRAKEN)/bin/pip install kraken==7.1.1

$(PPOCR)/bin/rapidocr:
	$(PYTHON) -m venv $(PPOCR)
	$(PPOCR)/bin/pip install "rapidocr==3.10.*" onnxruntime
