# Hi-SAM on a CPU: only the aligner and the decoders learn. Other keys are as in hi-sam.
architecture: hi-sam
minutes: 30
epochs: null
patience: null
validations: 4
optimiser: {kind: muon, rate: 0.0005, warmup: 0.02, decay: 0.7}
data:
  lines: 6
  points: 1
  augmentation: {colour: 0.3, hue: 0.05, degrees: 3, scales: [0.8, 1.2]}
  freeze_encoder: true
  views: 2
  ink_window: 256
model:
  thresholds: {score: 0.5, nms: 0.45}
