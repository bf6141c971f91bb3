"""The two networks: one proposes boxes, and one looks at each box as a whole."""

from pathlib import Path

import onnx
import torch
from torch import Tensor, nn
from torch.nn import functional

from truehand.observers.controls import patches
from truehand.observers.controls.proposals import CHANNELS, LAYERS, ROLES, STATES


class Convolution(nn.Module):
    """Its weights are kept as a matrix, which is what the Muon optimiser takes."""

    def __init__(self, inputs: int, outputs: int, size: int = 3, stride: int = 1, dilation: int = 1) -> None:
        super().__init__()
        self.shape, self.steps = (outputs, size, size, inputs), (stride, size // 2 * dilation, dilation)
        self.matrix = nn.Parameter(nn.init.orthogonal_(torch.empty(outputs, size * size * inputs)))
        self.norm = nn.BatchNorm2d(outputs, momentum=0.03)

    def forward(self, x: Tensor, shortcut: Tensor | None = None) -> Tensor:
        x = self.norm(
            functional.conv2d(x, self.matrix.view(self.shape).permute(0, 3, 1, 2), None, *self.steps)
        )
        return (x if shortcut is None else x + shortcut).relu_()


class Proposer(nn.Module):
    """U-shaped. No cell sees farther than the detector's `REACH`."""

    def __init__(self) -> None:
        super().__init__()
        self.to2 = Convolution(4, 16, stride=2)
        self.to4, self.at4 = Convolution(16, 32, stride=2), Convolution(32, 32)
        self.to8 = Convolution(32, 64, stride=2)
        self.at8 = nn.ModuleList(Convolution(64, 64) for _ in range(2))
        self.to16 = Convolution(64, 96, stride=2)
        self.at16 = nn.ModuleList(Convolution(96, 96, dilation=dilation) for dilation in (1, 2, 1))
        self.from16, self.back8 = Convolution(96, 64, 1), Convolution(64, 64)
        self.from8, self.back4 = Convolution(64, 32, 1), Convolution(32, 48)
        self.head = nn.Conv2d(48, CHANNELS, 1)
        nn.init.zeros_(self.head.bias).data[[layer.core for layer in LAYERS]] = -3

    def forward(self, planes: Tensor) -> Tensor:
        """From bytes to maps, both as pictures, rows, columns and channels."""
        x = self.to4(self.to2(_centred(planes)))
        fine = self.at4(x, x)
        middle = self.to8(fine)
        for layer in self.at8:
            middle = layer(middle, middle)
        x = self.to16(middle)
        for layer in self.at16:
            x = layer(x, x)
        x = self.back8(functional.interpolate(self.from16(x), scale_factor=2.0) + middle)
        x = self.back4(functional.interpolate(self.from8(x), scale_factor=2.0) + fine)
        return self.head(x).permute(0, 2, 3, 1)


class Classifier(nn.Module):
    def __init__(self) -> None:
        super().__init__()
        self.to4 = nn.Sequential(Convolution(6, 16, stride=2), Convolution(16, 32, stride=2))
        self.at4, self.to8 = Convolution(32, 32), Convolution(32, 64, stride=2)
        self.at8, self.to16 = Convolution(64, 64), Convolution(64, 96, stride=2)
        self.whole = Convolution(96 * (patches.WIDTH // 16) * (patches.HEIGHT // 16), 160, 1)
        self.head = nn.Conv2d(160, 1 + len(ROLES) + len(STATES), 1)

    def forward(self, planes: Tensor) -> Tensor:
        """For each patch, the scores of no control, of each role and of each state."""
        x = self.to4(_centred(planes))
        x = self.to8(self.at4(x, x))
        x = self.to16(self.at8(x, x))
        return self.head(self.whole(x.flatten(1)[..., None, None])).flatten(1)


def _centred(planes: Tensor) -> Tensor:
    return (planes.permute(0, 3, 1, 2).float() - 128) / 64


def export(network: nn.Module, path: Path) -> None:
    if isinstance(network, Classifier):
        shape, axes = (2, patches.HEIGHT, patches.WIDTH, 6), {"planes": {0: "count"}, "scores": {0: "count"}}
    else:
        shape, axes = (
            (1, 64, 64, 4),
            {"planes": {1: "height", 2: "width"}, "scores": {1: "rows", 2: "columns"}},
        )
    torch.onnx.export(
        network.eval(),
        (torch.zeros(shape, dtype=torch.uint8),),
        path,
        input_names=["planes"],
        output_names=["scores"],
        dynamic_axes=axes,
        opset_version=17,
        dynamo=False,
    )


def take_weights(network: nn.Module, path: Path) -> None:
    """The reverse of `export`, which keeps every name but those of the matrices."""
    graph = onnx.load(path).graph
    values = {each.name: torch.tensor(onnx.numpy_helper.to_array(each)) for each in graph.initializer}
    kernels = {node.output[0]: values[node.input[1]] for node in graph.node if node.op_type == "Conv"}
    for norm in (node for node in graph.node if node.op_type == "BatchNormalization"):
        name = norm.input[1].replace("norm.weight", "matrix")
        values[name] = kernels[norm.input[0]].permute(0, 2, 3, 1).flatten(1)
    own = network.state_dict()
    network.load_state_dict({key: own[key] if key.endswith("tracked") else values[key] for key in own})
