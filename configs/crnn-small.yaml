# A CRNN that a CPU can train. It is not a published one. Other keys are as in crnn.
architecture: crnn
epochs: null
patience: null
validations: 3
optimiser: {kind: muon, rate: 0.003, weight_decay: 0.05, clip: 10, warmup: 0.02, decay: 0.7}
data: {batch: 8, augment: 0.1}
model:
  crop: straightened
  size: [48, 640]
  cnn: [M, [1, 48], M, [2, 96]]
  lstm: [128, 1]
