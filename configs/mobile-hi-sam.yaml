# Mobile-Hi-SAM at the published widths and schedule. For a CPU there is mobile-hi-sam-narrow.
architecture: mobile-hi-sam
start: null           # a model of this kind to continue from (--from)
base: null            # mobile_sam.pt or a timm backbone (--base); without it all starts from scratch
masks: null           # a folder of ink masks (--masks); else those beside the images, or fused ones
ink_model: ink        # the model that fused masks are made with (--ink-model)
minutes: 20
epochs: 50            # when set, it replaces the time budget
seed: 0
nproc: 1              # processes (--nproc); a step takes a batch from each
accumulate: 4         # pages that each process adds to a step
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
  lines: 10           # the most lines of a page that one step prompts; null for all
  points: 2           # prompts for each of them
  words: true         # learn words too, where the truth has them
  augmentation: {colour: 0.7, hue: 0.5, degrees: 20, scales: [0.5, 2]}
  crop: 1024          # the side of the part of the canvas that one step sees
  ink_window: 1024    # the side of the part of that on which ink is learned
  trained_stages: 0   # so many of the encoder's last stages learn; null for all of it
  frequencies: [1, 1] # of new position codes across and down the page, as multiples of SAM's
  loss: {focal: 20, lovasz: 0, containment: 0}
  select_by: F1       # or AP
model:                # a starting model brings its own
  backbone: tiny_vit_5m_224  # or resnet18 or mobilenetv3_large_100; a base brings its own
  channels: 256
  hidden: 2048
  attention_heads: 8
  upscaler: [64, 32]  # the widths of each head's two doublings
  ink_threshold: 0.5  # the probability of ink above which a pixel may be prompted
  thresholds: {score: 0.5, nms: 0.45}
