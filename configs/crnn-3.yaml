# The CRNN's third published configuration. Other keys are as in crnn.
architecture: crnn
model:
  cnn: [[2, 64], M, [4, 128], M, [4, 256], M, [4, 512]]
  lstm: [512, 3]
