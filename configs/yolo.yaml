# YOLO, by ultralytics' own trainer. It needs the extra: pip install 'htrseg[yolo]'.
architecture: yolo
start: null           # a model to fine-tune (--from): ours, or a .pt file that you have
minutes: 20
epochs: null          # when set, it replaces the time budget
patience: null        # epochs without gain until the run ends
seed: 0
nproc: 1              # GPUs (--nproc)
held_out: 0.1         # the share of pages that validate when there is no --val
precision: auto       # bf16 on a GPU that has it, else fp32
data:
  batch: 4            # for each GPU
  arguments:          # ultralytics' other training settings
    {optimizer: AdamW, lr0: 0.002, warmup_bias_lr: 0, warmup_epochs: 0.5, mosaic: 0, fliplr: 0, scale: 0.2}
model:                # a starting model brings its own
  layout: yolo11n     # or yolo11s-seg for outlines, yolov8m, yolo26n, or a YAML file
  size: 1024
  thresholds: {score: 0.25, nms: 0.5}
