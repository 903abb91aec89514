# A tiny Florence-2 from random weights. It can learn a few images by heart, and nothing more.
architecture: grounding
epochs: 80
accumulate: 1
validations: 1        # Other images cannot tell how well it knows its own, so the last weights stay.
precision: fp32
optimiser: {kind: muon, rate: 0.01, weight_decay: 0, warmup: 0.05, decay: 0.6}
data:
  batch: 32
model:
  shape:              # the keys of Florence2VisionConfig and BartConfig in `transformers`
    # Paper becomes zero. Else the images look so alike that it learns to ignore them.
    picture: {width: 64, height: 48, mean: [1, 1, 1], std: [0.25, 0.25, 0.25]}
    vision:
      depths: [1]
      patch_size: [16]
      patch_stride: [16]
      patch_padding: [0]
      patch_prenorm: [false]
      embed_dim: [32]
      num_heads: [2]
      num_groups: [2]
      window_size: 4
      drop_path_rate: 0
      projection_dim: 64
    text:
      vocab_size: 1260  # 256 bytes, 1,000 locations, <sep>, <s>, </s> and <pad>
      max_position_embeddings: 128
      d_model: 64
      init_std: 0.08
      dropout: 0
      encoder_layers: 1
      encoder_attention_heads: 4
      encoder_ffn_dim: 128
      decoder_layers: 2
      decoder_attention_heads: 4
      decoder_ffn_dim: 128
