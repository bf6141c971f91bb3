"""A program that writes a recognition model, changed to take lines of another height, to standard output.

It runs in a process of its own, so that the daemon never holds the onnx package in memory.
"""

import sys

import onnx


def with_line_height(model: onnx.ModelProto, height: int) -> onnx.ModelProto:
    """Only one layer knows the height: it averages the rows that the convolutions leave."""
    size = model.graph.input[0].type.tensor_type.shape.dim[2]
    [pool] = (node for node in model.graph.node if node.op_type == "AveragePool")
    for attribute in pool.attribute:
        if attribute.name in ("kernel_shape", "strides"):
            attribute.ints[0] = attribute.ints[0] * height // size.dim_value
    size.dim_value = height
    del model.graph.value_info[:]  # shapes that were inferred for the old height
    return model


if __name__ == "__main__":
    sys.stdout.buffer.write(with_line_height(onnx.load(sys.argv[1]), int(sys.argv[2])).SerializeToString())
