# Florence-2, fine-tuned on questions as point-reader does. It needs a GPU; grounding-tiny does not.
architecture: grounding
start: null           # a grounder to continue from (--from)
base: null            # Florence-2's own weights (--base): hf:OWNER/NAME or a folder
minutes: 20
epochs: 2             # when set, it replaces the time budget
seed: 42
nproc: 1              # processes (--nproc); a step takes a batch from each
accumulate: 2         # batches that each process adds to a step; published: 1, on each of 2 GPUs
validations: 62       # in the whole run; published: every 1,000 of 61,988 steps
held_out: 0.1         # the share of images that validate when there is no --val
precision: auto       # bf16 where the hardware has it, else fp32
loaders: null         # processes that prepare batches; by default only beside a GPU
optimiser:
  kind: adamw
  rate: 0.00001
  weight_decay: 0.01
  clip: 1.0           # the longest gradient
  warmup: 0.016       # the shares of the run in which the rate rises, and falls to zero
  decay: 0.984
  cosine: true
data:
  batch: 6            # questions
  validation_questions: 12  # of each validation image; null for all
model:
  answer_tokens: 128  # a question with a longer answer is left out and counted, never cut
  beams: 3            # in `ground`; validation is greedy
  shape: null         # the base's
