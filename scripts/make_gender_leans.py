"""Write the table of gender leans that `deep` learns one of its directions from.

GPT-2 continues "She" and "He" many times, and a word's lean is how much likelier the model finds
it along the first texts than along the second. That is what vectors learn by counting which words
stand near `she` and `he`. It needs the `hf` extra, a 550 MB download and a few minutes.
"""

from pathlib import Path

import torch
from transformers import AutoModelForCausalLM, AutoTokenizer, PreTrainedModel

from unslant.lexicon.builtin import builtin_spec

TARGET = Path(__file__).parents[1] / "src/unslant/lexicon/data/gender-leans.tsv"
CREDIT = """\
# How far each word leans female (+) or male (-), in standard deviations, in text that GPT-2
# (OpenAI, MIT) writes after "She" and after "He". These are the model's biases, not facts about
# the words. scripts/make_gender_leans.py writes this file.
"""
MODEL = "openai-community/gpt2"
REVISION = "607a30d783dfa663caf39e06633721c8d4cfcd7e"
WORD_START = "Ġ"
BATCHES, TEXTS_A_BATCH, TOKENS_A_TEXT = 6, 128, 14


@torch.no_grad()
def mean_log_probabilities(model: PreTrainedModel, prompt: list[int]) -> torch.Tensor:
    """Of every token, over every position of texts sampled after the prompt."""
    total = torch.zeros(model.config.vocab_size)
    for _ in range(BATCHES):
        tokens, past = torch.tensor([prompt] * TEXTS_A_BATCH), None
        for _ in range(TOKENS_A_TEXT):
            output = model(tokens, past_key_values=past, use_cache=True, logits_to_keep=1)
            past, scores = output.past_key_values, output.logits[:, -1].log_softmax(-1)
            total += scores.mean(0)
            tokens = torch.multinomial(scores.exp(), 1)
    return total / (BATCHES * TOKENS_A_TEXT)


def leans() -> dict[str, float]:
    torch.manual_seed(0)
    tokenizer = AutoTokenizer.from_pretrained(MODEL, revision=REVISION)
    model = AutoModelForCausalLM.from_pretrained(MODEL, revision=REVISION).eval()
    female, male = (
        mean_log_probabilities(model, [tokenizer.eos_token_id, *tokenizer.encode(prompt)])
        for prompt in ("She", "He")
    )
    spec = builtin_spec("gender")
    held_out = {word.lower() for word in (*spec.words_in("dev"), *spec.words_in("test"))}
    ids = {
        word: index
        for token, index in sorted(tokenizer.get_vocab().items())
        if token.startswith(WORD_START) and (word := token[1:]) not in held_out
        if word.isascii() and word.isalpha() and word.islower()
    }
    lean = (female - male)[list(ids.values())]
    return dict(zip(ids, ((lean - lean.mean()) / lean.std()).tolist(), strict=True))


if __name__ == "__main__":
    lines = [f"{word}\t{lean:z.1f}\n" for word, lean in leans().items()]
    TARGET.write_text(CREDIT + "".join(lines), encoding="utf-8")
