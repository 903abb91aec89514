# Hi-SAM, trained as published for lines of handwriting. It needs a GPU; hi-sam-frozen does not.
architecture: hi-sam
start: null           # a Hi-SAM model or checkpoint to continue from (--from)
base: null            # SAM's own weights (--base), which also decide the size
masks: null           # a folder of ink masks (--masks); else those beside the images, or fused ones
ink_model: ink        # the model that fused masks are made with (--ink-model)
minutes: 20
epochs: 3000          # when set, it replaces the time budget
patience: 200         # validations without gain until the rate falls to a tenth, then until the end
seed: 0
nproc: 1              # processes (--nproc); a step takes a batch from each
accumulate: 1         # batches that each process adds to a step
validations: null     # after each epoch
held_out: 0.1         # the share of pages that validate when there is no --val
balance: 0.0          # 0 draws all pages equally often, 1 all folders
precision: auto       # bf16 where the hardware has it, else fp32
loaders: null         # processes that prepare batches; by default only beside a GPU
optimiser:
  kind: adamw
  rate: 0.0001
  weight_decay: 0.05
  clip: 1.0           # the longest gradient
  warmup: 0           # the shares of the run in which the rate rises, and falls to zero
  decay: 0
data:
  lines: null         # the most lines of a page that one step prompts; null for all
  points: 2           # prompts for each of them
  words: true         # learn words too, where the truth has them
  augmentation: {colour: 0.7, hue: 0.5, degrees: 20, scales: [0.5, 2]}
  freeze_encoder: false
  views: null         # so many fixed views of each page; a frozen encoder then sees each only once
  ink_window: 1024    # the side of the part of a view on which ink is learned
  select_by: F1       # or AP, as published
model:
  thresholds: {score: 0.55, nms: 0.45}
