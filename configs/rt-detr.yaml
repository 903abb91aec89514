# RT-DETR, by ultralytics' own trainer. The keys are as in yolo.
architecture: rt-detr
start: null
minutes: 20
epochs: null
patience: null
seed: 0
nproc: 1
held_out: 0.1
precision: fp32       # its matching can fail on the NaNs of lower precision
data:
  batch: 4
  arguments:
    {optimizer: AdamW, lr0: 0.0002, warmup_bias_lr: 0, warmup_epochs: 0.5, mosaic: 0, fliplr: 0, scale: 0.2,
     deterministic: false}
model:
  layout: rtdetr-l
  size: 1024
  queries: 600        # the most lines that it can find on a page
  thresholds: {score: 0.25, nms: 0.5}
