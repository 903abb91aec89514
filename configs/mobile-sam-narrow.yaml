# MobileSAM with a narrower multi-scale decoder, for a CPU. Other keys are as in mobile-sam.
architecture: mobile-sam
minutes: 15
epochs: null
validations: 4
optimiser: {kind: muon, rate: 0.0005, scratch_rate: 0.002, weight_decay: 0.05, warmup: 0.02, decay: 0.7}
data:
  batch: 2
  augmentation: {colour: 0.3, hue: 0.05, degrees: 3, scales: [0.7, 1.3]}
  crop: 384
model:
  projection: 32
  widths: [96, 48, 32]
