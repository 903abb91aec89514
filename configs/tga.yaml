# The Text Grouping Adapter, for --grouping. It learns to group lines as the truth's regions do.
architecture: tga
start: null
minutes: 8
epochs: null          # when set, it replaces the time budget
seed: 0
nproc: 1
accumulate: 1
validations: 6
held_out: 0.1
balance: 0.5          # 0 draws all pages equally often, 1 all folders
freeze_norms: true
precision: fp32
loaders: null
optimiser:
  rate: 0.001
  scratch_rate: 0.004
  weight_decay: 0.1
  warmup: 0.02
  decay: 0.8
data:
  batch: 8            # pages
  lines: 120          # the most that are taken from one page
  augment: 1.0
  mask_weight: 1.0    # of Dice on the group masks, beside cross-entropy on the affinities
  segmenter: lines    # half of the pages are seen with the lines that this model finds; null for none
model:
  widths: [8, 16, 24, 32]   # the backbone at 1/4, 1/8, 1/16 and 1/32
  width: 48
  layers: 3
  threshold: 0.5      # the affinity above which lines are joined
