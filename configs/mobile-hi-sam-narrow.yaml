# Mobile-Hi-SAM with narrower decoders, for a CPU and level lines. Other keys are as in mobile-hi-sam.
architecture: mobile-hi-sam
minutes: 30
epochs: null
accumulate: 1
validations: 4
optimiser: {kind: muon, rate: 0.0005, scratch_rate: 0.002, weight_decay: 0.05, warmup: 0.02, decay: 0.7}
data:
  lines: 8
  points: 1
  augmentation: {colour: 0.3, hue: 0.05, degrees: 1, scales: [0.8, 1.2]}
  crop: 512
  ink_window: 128
  trained_stages: null
  frequencies: [0.5, 5]
model:
  channels: 128
  hidden: 512
  attention_heads: 4
  upscaler: [32, 16]
  ink_threshold: 0.4  # a short training tells where writing is, but is never sure of a stroke
