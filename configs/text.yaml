# The default recognizer. Change a value with, for example, --set optimiser.rate=0.0005.
architecture: text
start: text           # the model to fine-tune; --scratch sets it to null
minutes: 20
epochs: null          # when set, it replaces the time budget
most_epochs: 200      # ends a fine-tune on few pages sooner, unless you give the minutes
seed: 0
nproc: 1              # processes (--nproc); a step takes a batch from each
accumulate: 1         # batches that each process adds to a step
validations: 8        # spread evenly over the run
held_out: 0.1         # the share of pages that validate when there is no --val
balance: 0.3          # 0 draws all pages equally often, 1 all folders
freeze_norms: true    # in fine-tuning, keep batch statistics that small batches would blur
precision: auto       # bf16 where the hardware has it, else fp32
loaders: null         # processes that prepare batches; by default only beside a GPU
optimiser:
  rate: 0.0002
  boost: 5            # the rate is up to so many times higher, as the start's CER goes from 0.3 to 0.8
  scratch_rate: 0.003
  weight_decay: 0.1
  warmup: 0.02        # the shares of the run in which the rate rises, and falls to zero
  decay: 0.7
data:
  batch_pixels: 9000  # the summed widths of a batch's lines
  augment: 1.0
  consistency: 0.0    # above 0, each line is read twice and the readings must agree
  segmenter: lines    # half of the lines are cut as this model cuts them; null for none
  splice: 0.4         # the share of lines that are joined anew from their page's letters
  aligner: text       # finds those letters
  language_model: true  # learn one from the text, and mix it with the starting model's
  texts: []           # plain text files, such as an edition, for it and for spliced lines
  only_extents: false # learn where characters lie, from truth with glyphs, and leave the reading
model:                # a starting model brings its own
  crop: straightened  # or masked, or box; a database brings its own
  height: 40
  margin: 1.2         # the height of the cut, in line heights
  widths: [32, 64, 128, 256]
  blocks: 8
  dropout: 0.1
