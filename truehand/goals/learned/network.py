"""One text encoder for the sub-goal, the action and each text on the screen, and a small head.

The head sees how well the target suits the sub-goal, and how well the other texts would have. Short texts
that are encoded apart can be cached, and a few hundred examples are enough to learn such a comparison.
"""

from __future__ import annotations

from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path
from typing import Any, Self

import torch
import transformers
from safetensors.torch import load_file, save_file
from torch import Tensor, nn

from truehand.goals.learned.card import Card, write_card
from truehand.goals.learned.question import NoOpinion, Question
from truehand.goals.verifier.case import Opinion
from truehand.goals.words import mentions, terms
from truehand.model.errors import TruehandError

_FAMILIES = (("click", "double_click", "right_click"), ("type",), ("check", "uncheck", "select"), ("press",))
_COMPARISONS, _TRAITS, _HIDDEN = 8, 4, 32
_MOST_TOKENS, _CHUNK, _CACHED = 48, 24, 20_000
_SHARPNESS = 10
_HEAD = "head.safetensors"


class Network:
    def __init__(self, encoder: str, **options: Any) -> None:
        transformers.logging.set_verbosity_error()
        transformers.logging.disable_progress_bar()
        options |= {"trust_remote_code": False}
        try:
            self._tokenizer = transformers.AutoTokenizer.from_pretrained(encoder, **options)
            self.encoder = transformers.AutoModel.from_pretrained(encoder, use_safetensors=True, **options)
            self.encoder.float().eval()
            with torch.no_grad():
                width = len(self.embed(["a", "b c"])["a"])
        except Exception as error:  # The hub, the tokenizer and the weights each raise their own kinds.
            raise TruehandError(
                f"The encoder {encoder} cannot be loaded: {_gist(error)}",
                "It must be a text encoder with safetensors weights, in a folder or on Hugging Face.",
            ) from error
        inputs = _COMPARISONS + len(_FAMILIES) + _TRAITS
        self.head = nn.ModuleDict(
            {
                "traits": nn.Sequential(nn.Dropout(0.3), nn.Linear(width, _TRAITS), nn.Tanh()),
                "verdict": nn.Sequential(nn.Linear(inputs, _HIDDEN), nn.GELU(), nn.Linear(_HIDDEN, 2)),
            }
        ).eval()

    def embed(self, texts: Iterable[str]) -> dict[str, Tensor]:
        ordered = sorted(set(texts), key=lambda text: (len(text.encode()), text))  # for less padding
        vectors: dict[str, Tensor] = {}
        for start in range(0, len(ordered), _CHUNK):
            chunk = ordered[start : start + _CHUNK]
            tokens = self._tokenizer(
                chunk, padding=True, truncation=True, max_length=_MOST_TOKENS, return_tensors="pt"
            )
            summed = (self.encoder(**tokens).last_hidden_state * tokens["attention_mask"][..., None]).sum(1)
            vectors.update(zip(chunk, nn.functional.normalize(summed), strict=True))
        return vectors

    def logits(self, inputs: tuple[Tensor, Tensor]) -> Tensor:
        comparisons, targets = inputs
        return self.head["verdict"](torch.cat([comparisons, self.head["traits"](targets)], 1))

    def save(self, folder: Path, card: Card) -> None:
        self._tokenizer.save_pretrained(folder / "encoder")
        self.encoder.save_pretrained(folder / "encoder")
        save_file(self.head.state_dict(), folder / _HEAD)
        write_card(folder, card)


def own_texts(question: Question) -> tuple[str, str, str]:
    action = question.action
    return question.sub_goal, action.target or action.text, action.text or action.target


def all_texts(questions: Iterable[Question]) -> set[str]:
    return {text for question in questions for text in (*own_texts(question), *question.state)}


def inputs_of(questions: Sequence[Question], vectors: Mapping[str, Tensor]) -> tuple[Tensor, Tensor]:
    targets = [vectors[own_texts(question)[1]] for question in questions]
    return torch.stack([_compared(question, vectors) for question in questions]), torch.stack(targets)


def _compared(question: Question, vectors: Mapping[str, Tensor]) -> Tensor:
    wish, target, text = (vectors[each] for each in own_texts(question))
    action, fit = question.action, wish @ target
    others = [vectors[each] for each in question.state if each != action.target]
    rivals = torch.stack(others) @ wish if others else torch.zeros(1)
    scores = [
        4 * fit,
        4 * (fit - rivals.max()),
        4 * (fit - rivals.mean()),
        2 * torch.sigmoid(3 * _SHARPNESS * (rivals - fit)).mean(),
        torch.log_softmax(_SHARPNESS * torch.cat([fit[None], rivals]), 0)[0] / 3,
        4 * (wish @ text),
    ]
    facts = [
        not action.target or action.target in question.state,
        mentions(question.sub_goal, terms(f"{action.target} {action.text}")),
        *(action.do in family for family in _FAMILIES),
    ]
    return torch.cat([torch.stack(scores), 2 * torch.tensor(facts, dtype=torch.float32)])


class Trained:
    """For one thread at a time."""

    def __init__(self, network: Network, card: Card) -> None:
        self._network, self.card = network, card
        self._vectors: dict[str, Tensor] = {}

    @classmethod
    def load(cls, folder: Path, card: Card) -> Self:
        torch.set_num_threads(1)  # The screen is being read on the other cores.
        network = Network(str(folder.absolute() / "encoder"), local_files_only=True)
        try:
            network.head.load_state_dict(load_file(folder / _HEAD))
        except Exception as error:
            raise TruehandError(
                f"{folder / _HEAD} cannot be loaded: {_gist(error)}", "Train again."
            ) from error
        return cls(network, card)

    def opinion(self, question: Question) -> Opinion:
        if question.action.do not in self.card.verbs:
            raise NoOpinion(f"It was trained on too few `{question.action.do}` actions.")
        if len(self._vectors) > _CACHED:
            self._vectors.clear()
        with torch.no_grad():
            self._vectors |= self._network.embed(all_texts([question]) - self._vectors.keys())
            logits = self._network.logits(inputs_of([question], self._vectors))[0]
        return Opinion(*torch.sigmoid(logits + torch.tensor(self.card.shifts)).tolist())


def _gist(error: Exception) -> str:
    return str(error).strip().partition("\n")[0][:300] or type(error).__name__
