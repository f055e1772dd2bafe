"""Pretrained sentence encoders, by name. They run on this machine, and each is downloaded once."""

import os
import sys
from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from functools import cache
from pathlib import Path
from typing import Any

import numpy as np

from whichnode.arrays import Array, row_blocks, unit_rows
from whichnode.errors import InputError
from whichnode.progress import track

DEFAULT = "Xenova/all-MiniLM-L6-v2@751bff37182d3f1213fa05d7196b954e230abad9"
MOST_TOKENS = 128  # the default was trained on no more
_WEIGHTS, _TOKENIZER = "onnx/model_quantized.onnx", "tokenizer.json"

Model = Callable[[Sequence[str]], Array]


class Unavailable(InputError):
    """The model is not on this machine, and could not be fetched."""


def full_name(name: str) -> str:
    """The name that a schema records: it means the same model at any time, and from any folder."""
    if name.casefold() in ("default", "none"):
        return DEFAULT if name.casefold() == "default" else "none"
    if name == DEFAULT.partition("@")[0]:
        return DEFAULT
    return str(Path(name).resolve()) if Path(name).is_dir() else name


def encode(name: str, texts: Sequence[str]) -> Array:
    """A unit vector for each of one or more texts."""
    model, blocks = _loaded(name), list(row_blocks(len(texts), 512))
    vectors = [model(texts[rows]) for rows in track(blocks, "Encoding text, in blocks of 512")]
    return np.asarray(unit_rows(np.vstack(vectors, dtype=np.float32)))


@cache
def _loaded(name: str) -> Model:
    if name == DEFAULT:
        return _onnx(_fetched(_WEIGHTS), _fetched(_TOKENIZER))
    files = [Path(name, each) for each in (_WEIGHTS, "onnx/model.onnx", "model.onnx")]
    weights = next(filter(Path.is_file, files), None)
    return _onnx(weights, Path(name, _TOKENIZER)) if weights else _with_torch(name)


def _fetched(file: str) -> Path:
    import huggingface_hub as hub

    repository, _, revision = DEFAULT.partition("@")
    if isinstance(found := hub.try_to_load_from_cache(repository, file, revision=revision), str):
        return Path(found)
    if file == _WEIGHTS:
        print(
            f"Downloading the text model {repository} (23 MB), once. None of your text is sent. "
            "--text-model none does without it.",
            file=sys.stderr,
        )
    try:
        # Without a network this fails at once, where the download would go on trying for half a minute.
        address = hub.hf_hub_url(repository, file, revision=revision)
        hub.get_hf_file_metadata(address, token=False, timeout=hub.constants.HF_HUB_ETAG_TIMEOUT)
        return Path(hub.hf_hub_download(repository, file, revision=revision, token=False))
    except Exception as error:  # the hub's client has changed its errors with its HTTP library
        raise Unavailable(f"The text model {repository} could not be downloaded") from error


def _onnx(weights: Path, tokens: Path) -> Model:
    os.environ["ORT_DISABLE_TELEMETRY"] = "1"  # else the runtime reports its use to its maker
    import onnxruntime
    from tokenizers import Tokenizer

    onnxruntime.disable_telemetry_events()
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads, options.log_severity_level = 1, 3
    try:
        session = onnxruntime.InferenceSession(weights, options, ["CPUExecutionProvider"])
        tokenizer = Tokenizer.from_file(str(tokens))
    except Exception as error:  # both libraries raise plain exceptions
        raise Unavailable(f"{weights} or {tokens} is missing or damaged") from error
    tokenizer.no_padding()
    tokenizer.enable_truncation(MOST_TOKENS)
    wanted = [each.name for each in session.get_inputs()]

    def vector(text: str) -> Any:
        """One text a run: a quantised model scales by the whole batch, so company would change its vector."""
        ids = np.array([tokenizer.encode(text[: 16 * MOST_TOKENS]).ids], np.int64)
        inputs = {"input_ids": ids, "attention_mask": np.ones_like(ids), "token_type_ids": np.zeros_like(ids)}
        return session.run(None, {name: inputs[name] for name in wanted})[0][0].mean(axis=0)

    def vectors(texts: Sequence[str]) -> Array:
        with ThreadPoolExecutor(os.cpu_count()) as threads:
            return np.array([*threads.map(vector, texts)])

    return vectors


def _with_torch(name: str) -> Model:
    try:
        from sentence_transformers import SentenceTransformer
    except ImportError as error:
        raise InputError(
            f"The text model {name!r} is no folder with an ONNX file, so it needs an extra. "
            'In whichnode\'s folder, run: pip install ".[embeddings]"'
        ) from error
    repository, _, revision = (name, "", "") if Path(name).is_dir() else name.partition("@")
    try:
        model = SentenceTransformer(repository, revision=revision or None)
    except (OSError, ValueError) as error:
        reason = str(error).splitlines()[0]
        raise Unavailable(f"The text model {name!r} cannot be loaded ({reason})") from error
    return lambda texts: np.asarray(model.encode(list(texts), show_progress_bar=False))
