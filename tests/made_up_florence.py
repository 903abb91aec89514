"""A tiny Florence-2 with random weights, saved by `transformers` as a pretrained one is."""

import tokenizers
import torch
import transformers

TASKS = ["<od>", "</od>", "<ocr>", "</ocr>"]
MARKERS = [*(f"<loc_{number}>" for number in range(1000)), "<sep>"]


def save_florence(folder, tied=True):
    merges = [("N", "o"), ("n", "e"), ("No", "ne"), ("Ġ", "a"), ("d", "e")]
    letters = sorted(tokenizers.pre_tokenizers.ByteLevel.alphabet())
    tokens = ["<s>", "<pad>", "</s>", "<unk>", *letters, *map("".join, merges), "<mask>"]
    tokenizer = transformers.BartTokenizer(
        vocab={token: number for number, token in enumerate(tokens)},
        merges=merges,
        extra_special_tokens={"image_token": "<image>"},
    )
    tokenizer.add_tokens(TASKS + MARKERS, special_tokens=True)
    pixels = transformers.CLIPImageProcessor(
        size={"height": 64, "width": 64},
        do_center_crop=False,
        image_mean=[0.485, 0.456, 0.406],
        image_std=[0.229, 0.224, 0.225],
    )
    pixels.image_seq_length = 5
    transformers.Florence2Processor(pixels, tokenizer).save_pretrained(folder)

    vision = {"embed_dim": [8, 8, 8, 16], "depths": [1] * 4, "projection_dim": 16, "window_size": 4}
    vision |= {"num_heads": [1] * 4, "num_groups": [1] * 4}
    text = {"vocab_size": len(tokenizer) + 38, "d_model": 16, "init_std": 0.3}
    for part in ("encoder", "decoder"):
        text |= {f"{part}_layers": 1, f"{part}_attention_heads": 2, f"{part}_ffn_dim": 16}
    config = transformers.Florence2Config(
        vision_config=vision,
        text_config=text,
        image_token_id=tokenizer.image_token_id,
        tie_word_embeddings=tied,
    )
    torch.manual_seed(0)
    model = transformers.Florence2ForConditionalGeneration(config).half()
    model.generation_config.update(no_repeat_ngram_size=3, forced_bos_token_id=0, num_beams=3)
    model.save_pretrained(folder)
    return folder
