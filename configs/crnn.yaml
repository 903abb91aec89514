# The line study's CRNN in its first configuration, trained as published. It needs a GPU.
architecture: crnn
start: null           # a model to fine-tune (--from): ours, or crnn_best.torch beside its charset.txt
minutes: 20
epochs: 1500          # when set, it replaces the time budget
patience: 100         # validations without gain until the rate falls to a tenth, then until the end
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
  weight_decay: 0
  clip: 1.0e+6        # the longest gradient
  warmup: 0           # the shares of the run in which the rate rises, and falls to zero
  decay: 0
data:
  batch: 32
  augment: 1.0        # scales the chance of each change
model:                # a starting model brings its own
  crop: box           # or straightened, or masked; a database brings its own
  size: [128, 1024]
  cnn: [[2, 64], M, [4, 128], M, [4, 256]]  # blocks and their width; M halves both sides, MH the height
  lstm: [256, 3]      # width and layers
  gates: false        # squeeze and excitation after each block
