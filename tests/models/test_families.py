"""Tiny random models of each family give what stock transformers gives."""

import json
import string

import pytest
import torch
from tokenizers import Tokenizer, decoders, models, normalizers
from transformers import AutoConfig, AutoModelForCausalLM, PreTrainedTokenizerFast

from rhetograph.models.form import Choice, Form
from rhetograph.models.loading import open_model
from rhetograph.models.local.template import Template
from rhetograph.models.sizes import is_small
from rhetograph.nodes.persuasion.forms import Presence

pytestmark = pytest.mark.slow

TEMPLATE = "{% for m in messages %}<s>{{ m.role }} {{ m.content }}</s>{% endfor %}<s>assistant "
SMALL = {"hidden_size": 32, "intermediate_size": 48, "num_hidden_layers": 2, "head_dim": 8}
SMALL |= {"num_attention_heads": 4, "num_key_value_heads": 2, "initializer_range": 0.3}
MAMBA = {"mamba_n_heads": 8, "mamba_d_head": 8, "mamba_d_state": 8, "mamba_chunk_size": 16}
LONG_ROPE = {"rope_type": "longrope", "short_factor": [1.0] * 4, "long_factor": [8.0] * 4}
FAMILIES = {
    "llama": {},
    "mistral": {"sliding_window": 16},
    "qwen3": {},
    "gemma3_text": {"sliding_window": 16},
    "gemma4_text": {"vocab_size_per_layer_input": 400, "hidden_size_per_layer_input": 8},
    "phi3": {"rope_parameters": LONG_ROPE, "original_max_position_embeddings": 64},
    "qwen3_5_text": {"layer_types": ["linear_attention", "full_attention"]},
    "lfm2": {"layer_types": ["conv", "full_attention"]},
    "granitemoehybrid": MAMBA | {"layer_types": ["mamba", "attention"], "num_local_experts": 2},
    "falcon_h1": MAMBA | {"mamba_d_ssm": 64},
    "deepseek_v3": {"num_key_value_heads": 4, "qk_rope_head_dim": 8, "q_lora_rank": 16},
    "gpt_oss": {"num_local_experts": 4, "num_experts_per_tok": 2},
}


def tokenizer(template=TEMPLATE):
    """As SentencePiece does, it puts a space before every text."""
    pieces = ["<unk>", "<s>", "</s>", *(f"<0x{n:02X}>" for n in range(256)), "▁"]
    pieces += [letter for letter in string.printable if not letter.isspace()]
    vocabulary = {piece: at for at, piece in enumerate(pieces)}
    inner = Tokenizer(models.BPE(vocabulary, [], unk_token="<unk>", byte_fallback=True))
    spaces = [normalizers.Prepend("▁"), normalizers.Replace(" ", "▁")]
    inner.normalizer = normalizers.Sequence(spaces)
    steps = [decoders.Replace("▁", " "), decoders.ByteFallback(), decoders.Fuse()]
    inner.decoder = decoders.Sequence([*steps, decoders.Strip(" ", 1, 0)])
    made = PreTrainedTokenizerFast(tokenizer_object=inner, bos_token="<s>", eos_token="</s>")
    # One token more than the model has, as in Gemma 3 1B.
    made.add_special_tokens({"additional_special_tokens": ["<image>"]})
    made.chat_template = template
    return made


@pytest.mark.parametrize("family", FAMILIES)
def test_labels_and_text_equal_those_of_stock_transformers(family, tmp_path):
    torch.manual_seed(0)
    words = tokenizer()
    tokens = {"vocab_size": len(words) - 1, "pad_token_id": 0, "bos_token_id": 1, "eos_token_id": 2}
    settings = SMALL | tokens | {"max_position_embeddings": 16384} | FAMILIES[family]
    stock = AutoModelForCausalLM.from_config(AutoConfig.for_model(family, **settings)).eval()
    stock.save_pretrained(tmp_path)
    words.save_pretrained(tmp_path)
    messages = [{"role": "user", "content": "Is it so? " * 30}]
    prompt = words.apply_chat_template(messages, tokenize=False)

    def following(ids):
        with torch.no_grad():
            return stock(torch.tensor([ids]), use_cache=False).logits[0, -1]

    def encode(text):
        return words(text, add_special_tokens=False)["input_ids"]

    model = open_model(f"hf:{tmp_path}")
    answer = model.ask(messages, Form(tuple(Choice(x, x) for x in ("Aye", "Axe", "No"))))
    begun, (a, n, y, x) = encode(prompt + '{"label": "'), words.convert_tokens_to_ids(list("ANyx"))
    first, second = following(begun)[[a, n]].softmax(0), following([*begun, a])[[y, x]].softmax(0)
    wanted = {"Aye": first[0] * second[0], "Axe": first[0] * second[1], "No": first[1]}
    assert answer.probabilities == pytest.approx({k: float(v) for k, v in wanted.items()}, abs=2e-3)

    ids, written = encode(prompt), []
    while len(written) < 5 and (token := int(following(ids + written).argmax())) != 2:
        written.append(token)
    assert model.ask(messages, length=5).rounds[0].reply == words.decode(written)
    assert is_small(model.name)
    assert model.ask(messages, Form(before=Presence)).fields["present"] in (True, False)


@pytest.mark.parametrize(
    ("template", "ending"),
    [
        (TEMPLATE + "<think>\n", "</think>\n\n"),
        ("{{ messages[0].content }}<|start|>assistant", "<|channel|>final<|message|>"),
        ("{% for part in messages[0].content %}{{ part.text }}{% endfor %}:", "Is it so?:"),
    ],
)
def test_a_prompt_holds_the_text_and_ends_where_the_answer_begins(template, ending):
    prompt = Template(tokenizer(template), "x").render([{"role": "user", "content": "Is it so?"}])
    assert "Is it so?" in prompt and prompt.endswith(ending)


@pytest.mark.parametrize(
    ("name", "small"),
    [
        ("openai:claude-sonnet-4-1m", False),
        ("hf:deepseek-ai/DeepSeek-V3", False),
        ("hf:team-3b/Llama-70B", False),
        ("ollama:gemma3n:e4b", True),
        ("ollama:phi4", True),
    ],
)
def test_a_size_from_a_name(name, small):
    assert is_small(name) == small


def test_an_embedder_s_saved_prefixes_are_sent(tmp_path, monkeypatch):
    from rhetograph.retrieval import Library
    from rhetograph.retrieval.evidence import Page
    from rhetograph.retrieval.index import embedders, vectors

    saved = {"prompts": {"query": "query: ", "passage": "passage: "}}
    (tmp_path / "config_sentence_transformers.json").write_text(json.dumps(saved))
    monkeypatch.setenv("RHETOGRAPH_EMBEDDER", str(tmp_path))
    sent = []
    monkeypatch.setattr(
        vectors, "encode", lambda texts, _: sent.extend(texts) or embedders.encode(texts, "hashed")
    )
    Library("a").add_pages([Page("It rains.", "a")])
    Library("a").search("Rain?")
    assert {"passage: It rains.", "query: Rain?"} <= set(sent)
