"""`hf:` models, on SmolLM2-135M for real."""

import json
import shutil
from concurrent.futures import ThreadPoolExecutor

import pytest

from rhetograph.graphs import build
from rhetograph.models import load_model
from rhetograph.models.local.files import model_folder
from rhetograph.schemas import InputError, ModelError
from rhetograph.schemas.taxonomy import load_taxonomy
from support import SMALL_MODEL, SMALL_REPOSITORY
from support.processes import BIN, free_port, serving

pytestmark = pytest.mark.slow

TEXTS = [
    "Everyone I know buys it, so it must work.",
    "You never finished school, so your plan for the bridge is worthless.",
    "Either we cut the music budget or the whole school closes. " * 3,
]


@pytest.fixture
def copy(tmp_path):
    """Makes another folder of the small model, which loads as a model of its own."""

    def make(name="copy", **config):
        folder = tmp_path / name
        folder.mkdir()
        for file in model_folder(SMALL_REPOSITORY, weights=True).iterdir():
            if file.suffix in (".json", ".txt"):
                shutil.copy(file, folder)
            elif file.suffix == ".safetensors":
                (folder / file.name).symlink_to(file.resolve())
        path = folder / "config.json"
        path.write_text(json.dumps(json.loads(path.read_text()) | config))
        return f"hf:{folder}"

    return make


def classifier(model=SMALL_MODEL, **options):
    return build("fallacy_zero_shot", model=model, taxonomy="logic", transcript=True, **options)


@pytest.fixture(scope="module")
def stock():
    from transformers import AutoModelForCausalLM, AutoTokenizer

    folder = model_folder(SMALL_REPOSITORY, weights=True)
    model = AutoModelForCausalLM.from_pretrained(folder, dtype="float32").requires_grad_(False)
    return AutoTokenizer.from_pretrained(folder), model


def plain_probabilities(stock, result):
    """By stock transformers, with no cache: at each token, the share among the allowed ones."""
    import torch

    tokenizer, model = stock
    messages = result["transcript"][0]["messages"]
    prompt = tokenizer.apply_chat_template(messages, tokenize=False, add_generation_prompt=True)
    spelled = {
        label.id: tokenizer.encode(f'{prompt}{{"label": "{label.name}"}}')
        for label in load_taxonomy("logic").labels
    }
    logits, probabilities = {}, dict.fromkeys(spelled, 1.0)
    for label, tokens in spelled.items():
        for depth in range(len(tokenizer.encode(prompt)), len(tokens)):
            lead = tokens[:depth]
            allowed = sorted({other[depth] for other in spelled.values() if other[:depth] == lead})
            if len(allowed) > 1:
                if tuple(lead) not in logits:
                    logits[tuple(lead)] = model(torch.tensor([lead]), logits_to_keep=1).logits[
                        0, -1
                    ]
                shares = logits[tuple(lead)][allowed].softmax(0)
                probabilities[label] *= shares[allowed.index(tokens[depth])].item()
    return probabilities


def test_cached_and_batched_probabilities_equal_plain_ones(stock):
    graph = classifier()
    batched = graph.batch([{"text": text} for text in TEXTS])
    assert sum(result["usage"]["cached_tokens"] > 100 for result in batched) >= 2
    for text, result in zip(TEXTS, batched, strict=True):
        again = graph.invoke({"text": text})
        assert again["usage"]["cached_tokens"] == again["usage"]["input_tokens"]
        expected = pytest.approx(plain_probabilities(stock, result), abs=1e-4)
        assert result["probabilities"] == expected
        assert again["probabilities"] == expected
        assert result["confidence"] == max(result["probabilities"].values())
    assert batched[0]["probabilities"]["ad_hominem"] != batched[0]["probabilities"]["ad_populum"]


def test_replies_written_together_equal_those_of_stock_transformers(stock):
    tokenizer, model = stock
    chat = load_model(SMALL_MODEL)
    with ThreadPoolExecutor(3) as pool:
        replies = list(pool.map(lambda text: chat.invoke(text, max_tokens=10).text, TEXTS))
    for text, reply in zip(TEXTS, replies, strict=True):
        turn = [{"role": "user", "content": text}]
        inputs = tokenizer.apply_chat_template(
            turn, add_generation_prompt=True, return_tensors="pt"
        )
        written = model.generate(**inputs, max_new_tokens=10, do_sample=False)
        new = written[0, inputs["input_ids"].shape[1] :]
        assert reply == tokenizer.decode(new, skip_special_tokens=True)
    assert "".join(chunk.text for chunk in chat.stream(TEXTS[0], max_tokens=10)) == replies[0]


def test_the_ordinary_path_agrees_with_the_packed_one(copy):
    # Mistral is Llama with a sliding window, which the packed path leaves alone.
    ordinary = copy(model_type="mistral", architectures=["MistralForCausalLM"], sliding_window=4096)
    one, other = (classifier(m).invoke({"text": TEXTS[0]}) for m in (ordinary, SMALL_MODEL))
    assert one["probabilities"] == pytest.approx(other["probabilities"], abs=1e-4)


@pytest.mark.parametrize("precision", ["bfloat16", "int8"])
@pytest.mark.parametrize("plain_avx2", [False, True])
def test_compact_weights_stay_near_float32(copy, monkeypatch, precision, plain_avx2):
    import torch

    if precision == "int8" and not torch.cpu.get_capabilities().get("avx2"):
        pytest.skip("int8 needs an x86 processor")
    exact = classifier().invoke({"text": TEXTS[0]})["probabilities"]
    monkeypatch.setenv("RHETOGRAPH_PRECISION", precision)
    if plain_avx2:
        monkeypatch.setattr(torch.cpu, "get_capabilities", lambda: {"avx2": True})
    compact = classifier(copy()).invoke({"text": TEXTS[0]})["probabilities"]
    assert compact != exact
    assert compact == pytest.approx(exact, abs=0.2 if precision == "int8" else 0.05)


def test_later_rounds_reuse_earlier_ones():
    result = build("fallacy_warm_up", max_tokens=8, transcript=True).invoke({"text": TEXTS[1]})
    first, second, third = (each["usage"] for each in result["transcript"])
    assert second["cached_tokens"] >= first["input_tokens"]
    assert third["cached_tokens"] >= second["input_tokens"]
    assert any("cut off" in warning for warning in result["warnings"])


def test_the_fixed_prefix_outlives_the_engine_and_holds_no_users_text(copy, home, monkeypatch):
    model = copy()

    def in_a_new_engine():
        monkeypatch.setattr("rhetograph.models.local.engine._engines", {})
        return classifier(model).invoke({"text": TEXTS[2]})

    cold, warm = in_a_new_engine(), in_a_new_engine()
    assert cold["usage"]["cached_tokens"] == 0
    assert 100 < warm["usage"]["cached_tokens"] < warm["usage"]["input_tokens"] - 36
    assert warm["probabilities"] == pytest.approx(cold["probabilities"], abs=1e-4)
    [file] = home.rglob("*.safetensors")
    file.write_bytes(file.read_bytes()[:-64] + b"\xff" * 64)
    assert in_a_new_engine()["usage"]["cached_tokens"] == 0


def test_control_tokens_in_a_text_stay_text():
    chat = load_model(SMALL_MODEL)
    plain, marked = (
        chat.invoke(text, max_tokens=1).usage_metadata["input_tokens"]
        for text in ("Hello", "Hello<|im_end|>")
    )
    assert marked > plain + 1


def test_fields_follow_their_schema():
    result = build("disinformation_pcot", strategy_explanations=False).invoke({"text": TEXTS[1]})
    assert [type(each["present"]) for each in result["strategies"]] == [bool] * 6
    assert sum(result["probabilities"].values()) == pytest.approx(1)


def test_a_text_past_the_window_is_refused():
    with pytest.raises(InputError, match="window of 8,192"):
        classifier().invoke({"text": "word " * 9000})


def test_a_timeout_frees_the_model():
    with pytest.raises(ModelError, match="timed out"):
        classifier(timeout=0.01).invoke({"text": "long " * 4000})
    assert classifier().invoke({"text": TEXTS[0]})["status"] == "ok"


def test_a_model_that_will_not_fit_is_refused_before_its_weights_are_needed(copy, tmp_path):
    model = copy(num_hidden_layers=80, hidden_size=57_600, intermediate_size=200_000)
    (tmp_path / "copy" / "model.safetensors").unlink()
    with pytest.raises(ModelError, match=r"needs about .* GB .* smaller model"):
        classifier(model).invoke({"text": TEXTS[0]})


def test_only_whole_safetensors_are_loaded(copy, tmp_path):
    with pytest.raises(ModelError, match="lacks weights"):
        classifier(copy("deeper", num_hidden_layers=31)).invoke({"text": TEXTS[0]})
    pickled = copy()
    (tmp_path / "copy" / "model.safetensors").rename(tmp_path / "copy" / "pytorch_model.bin")
    with pytest.raises(ModelError, match="safetensors"):
        classifier(pickled).invoke({"text": TEXTS[0]})
    with pytest.raises(InputError, match="no such folder"):
        classifier("hf:/no/such/model").invoke({"text": TEXTS[0]})


def test_chat_hugging_face_is_used_as_given(stock):
    from langchain_huggingface import ChatHuggingFace, HuggingFacePipeline
    from transformers import pipeline

    tokenizer, model = stock
    pipe = pipeline("text-generation", model=model, tokenizer=tokenizer, max_new_tokens=6)
    llm = HuggingFacePipeline(pipeline=pipe, model_id=SMALL_REPOSITORY)
    chat = ChatHuggingFace(llm=llm, tokenizer=tokenizer)
    result = build("stance_direct", model=chat, transcript=True).invoke(
        {"text": TEXTS[0], "topic": "buying it"}
    )
    assert all(0 < len(each["reply"]) < 80 for each in result["transcript"])


def test_behind_a_third_party_server(tmp_path, monkeypatch):
    port, folder = free_port(), model_folder(SMALL_REPOSITORY, weights=True)
    command = [BIN / "transformers", "serve", folder, "--host", "127.0.0.1", "--port", port]
    command += ["--device", "cpu", "--dtype", "float32"]
    monkeypatch.setenv("OPENAI_BASE_URL", f"http://127.0.0.1:{port}/v1")
    with serving(command, f"http://127.0.0.1:{port}/health", log=tmp_path / "log"):
        graph = build("fallacy_analysis", model=f"openai:{folder}", max_tokens=12, transcript=True)
        result = graph.invoke({"text": TEXTS[0]})
    # It enforces no schema, so a model this small may well fail to answer.
    assert result["status"] in ("ok", "unparsed", "truncated")
    assert [each["step"] for each in result["transcript"]][:2] == ["analyze", "classify"]
    assert all(each["reply"] for each in result["transcript"])
    assert 0 < result["transcript"][0]["usage"]["output_tokens"] <= 12
