"""Tiny random encoders, and rows whose words give their labels away."""

import random

from rhetograph.training import Row, Rows

CUES = {"fruit": ["apple", "pear"], "tool": ["hammer", "saw"], "bird": ["robin", "crow"]}
FILLER = [a + b for a in "bdfgklmn" for b in ("a", "e", "i", "o", "u", "ay", "oy", "ew")]
_SPECIAL = ["[PAD]", "[UNK]", "[CLS]", "[SEP]"]
_WORDS = [*_SPECIAL, ".", "a", *FILLER, *(word for words in CUES.values() for word in words)]


def make_base(folder, family="bert", entailment=False, width=32):
    """Saves a model of six narrow layers that reads 62 tokens at once, as a `base` for `train`."""
    import torch
    import transformers
    from tokenizers import Tokenizer, models, normalizers, pre_tokenizers, processors

    tokenizer = Tokenizer(models.WordLevel({w: at for at, w in enumerate(_WORDS)}, "[UNK]"))
    tokenizer.normalizer = normalizers.BertNormalizer()
    tokenizer.pre_tokenizer = pre_tokenizers.Whitespace()
    tokenizer.post_processor = processors.BertProcessing(("[SEP]", 3), ("[CLS]", 2))
    tokenizer.add_special_tokens(_SPECIAL)
    sizes = {"hidden_size": width, "num_attention_heads": 2, "intermediate_size": width}
    names = dict(enumerate(["entailment", "neutral", "contradiction"])) if entailment else None
    config = transformers.AutoConfig.for_model(
        family,
        vocab_size=len(_WORDS),
        num_hidden_layers=6,
        max_position_embeddings=64,
        pad_token_id=0,
        **sizes,
        **({"id2label": names, "initializer_range": 0.2} if entailment else {}),
    )
    kind = "AutoModelForSequenceClassification" if entailment else "AutoModel"
    with torch.random.fork_rng():
        torch.manual_seed(0)
        getattr(transformers, kind).from_config(config).save_pretrained(folder)
    tokenizer.save(str(folder / "tokenizer.json"))
    return folder


def make_writing_base(folder):
    """Saves a T5 of one narrow layer, which can write "Ad Hominem" and "Straw Man"."""
    import torch
    import transformers
    from tokenizers import Tokenizer, models, pre_tokenizers, processors

    words = [*_WORDS, "Ad", "Hominem", "Straw", "Man", "[", "]"]
    tokenizer = Tokenizer(models.WordLevel({w: at for at, w in enumerate(words)}, "[UNK]"))
    tokenizer.pre_tokenizer = pre_tokenizers.Whitespace()
    tokenizer.post_processor = processors.TemplateProcessing(
        single="$A [SEP]", special_tokens=[("[SEP]", 3)]
    )
    tokenizer.add_special_tokens(_SPECIAL)
    sizes = {"d_model": 32, "d_kv": 16, "d_ff": 32, "num_layers": 1, "num_heads": 2}
    config = transformers.T5Config(
        vocab_size=len(words), eos_token_id=3, decoder_start_token_id=0, **sizes
    )
    with torch.random.fork_rng():
        torch.manual_seed(0)
        transformers.T5ForConditionalGeneration(config).save_pretrained(folder)
    tokenizer.save(str(folder / "tokenizer.json"))
    return folder


def sentence(chance, *cues):
    """Filler, with two words of each of these `CUES`."""
    words = chance.sample(FILLER, 4) + [chance.choice(CUES[cue]) for cue in cues for _ in range(2)]
    return " ".join(chance.sample(words, len(words))) + "."


def cued_rows(head="labels", labels=tuple(CUES), each=30, seed=0):
    """Rows of up to three labels, told by the words of fruit, tool and bird in that order."""
    chance = random.Random(seed)
    pairs = list(zip(CUES, labels, strict=False)) * each
    return Rows("cued", [Row(sentence(chance, cue), head, [label]) for cue, label in pairs])
