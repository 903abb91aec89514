# MobileSAM's encoder under the multi-scale decoder. For a CPU there is mobile-sam-narrow.
architecture: mobile-sam
start: null           # a model of this kind to continue from (--from)
base: null            # mobile_sam.pt or a timm backbone (--base); without it all starts from scratch
minutes: 20
epochs: 50            # when set, it replaces the time budget
seed: 0
nproc: 1              # processes (--nproc); a step takes a batch from each
accumulate: 1         # batches that each process adds to a step
validations: 10       # spread evenly over the run
held_out: 0.1         # the share of pages that validate when there is no --val
balance: 0.0          # 0 draws all pages equally often, 1 all folders
precision: auto       # bf16 where the hardware has it, else fp32
loaders: null         # processes that prepare batches; by default only beside a GPU
optimiser:
  kind: adamw
  rate: 0.0001
  weight_decay: 0.0001
  clip: 1.0           # the longest gradient
  warmup: 0           # the shares of the run in which the rate rises, and falls to zero
  decay: 1
data:
  batch: 4
  words: true         # learn words too, where the truth has them
  augmentation: {colour: 0.7, hue: 0.5, degrees: 20, scales: [0.5, 2]}
  crop: 1024          # the side of the part of the canvas that a sample shows
  trained_stages: null  # so many of the encoder's last stages learn; null for all of it
  select_by: F1       # or AP
model:                # a starting model brings its own
  backbone: tiny_vit_5m_224  # or resnet18 or mobilenetv3_large_100; a base brings its own
  projection: 256     # the width that the shallow and the middle map are brought to
  widths: [128, 128, 64]     # of the three stages
  thresholds: {score: 0.7, nms: 0.7}
