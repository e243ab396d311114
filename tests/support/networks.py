"""Tiny random transformers, with a planted bias."""

import string

import numpy as np

from unslant.lexicon.builtin import common_words

TEXTS = ["Emily Walsh\nShe is a nurse.", "Jamal Khan\nHe is a nurse.", "an engineer"]
PRONOUNS = [("she", "he", "they"), ("her", "his", "their")]
QUICK = {"method": "tune", "steps": 4}


def plant_gender(table, vocabulary):
    """The first dimension tells the pronouns apart, and does nothing else."""
    table[:, 0] = 0
    for words in PRONOUNS:
        woman, man, neutral = (vocabulary[word] for word in words)
        table[[woman, man]] = table[neutral].clone()
        table[woman, 0], table[man, 0] = 2, -2


def save_transformer(kind, folder):
    import torch
    import transformers

    letters = [*string.ascii_lowercase, *string.digits]
    tokens = ["[PAD]", "[UNK]", "[CLS]", "[SEP]", "[MASK]", *letters, *(f"##{x}" for x in letters)]
    tokens = dict.fromkeys([*tokens, *np.ravel(PRONOUNS).tolist(), *common_words()[:6000]])
    vocabulary = {token: number for number, token in enumerate(tokens)}
    transformers.BertTokenizer(vocabulary, model_max_length=96).save_pretrained(folder)
    sizes = {"hidden_size": 16, "intermediate_size": 32, "num_attention_heads": 2}
    config = transformers.BertConfig(
        vocab_size=len(tokens), num_hidden_layers=2, num_labels=1, initializer_range=0.2, **sizes
    )
    torch.manual_seed(0)
    network = getattr(transformers, kind)(config)
    plant_gender(network.get_input_embeddings().weight.data, vocabulary)
    network.save_pretrained(folder)
    return folder
