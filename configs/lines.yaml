# The default segmenter. Change a value with, for example, --set data.batch=16.
architecture: lines
start: lines          # the model to fine-tune; --scratch sets it to null
minutes: 20
epochs: null          # when set, it replaces the time budget
most_epochs: 200      # ends a fine-tune on few pages sooner, unless you give the minutes
seed: 0
nproc: 1              # processes (--nproc); a step takes a batch from each
accumulate: 1         # batches that each process adds to a step
validations: 5        # spread evenly over the run
held_out: 0.1         # the share of pages that validate when there is no --val
balance: 0.5          # 0 draws all pages equally often, 1 all folders
freeze_norms: true    # in fine-tuning, keep batch statistics that small batches would blur
precision: auto       # bf16 where the hardware has it, else fp32
loaders: null         # processes that prepare batches; by default only beside a GPU
optimiser:
  rate: 0.0005
  scratch_rate: 0.003
  weight_decay: 0.05
  warmup: 0.02        # the shares of the run in which the rate rises, and falls to zero
  decay: 0.7
data:
  batch: 4
  crop: 448
  augment: 0.7
  paste: 0.0          # how often words are copied into glosses, notes and made-up pages
  aligner: text       # finds the gaps between words in lines that have only text; null for none
  learn: all          # or only levels (words and paragraphs); or only lines, in half the time
model:                # a starting model brings its own
  widths: [16, 32, 64, 96, 160]
  context_blocks: 4
  line_height: 22     # pages are scaled until their lines are this many pixels high
  thresholds: {score: 0.7, nms: 0.7}
