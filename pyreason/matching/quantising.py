"""Rewriting an ONNX model to multiply bytes, which is over twice as fast.

onnxruntime's own quantiser scales a whole batch at once, so a phrase's vector would depend on the phrases beside it.
Here each token has its own scale. Channels are centred and balanced first, as a few are far larger than the rest.
"""

import numpy as np
import onnx
import onnxruntime
from numpy.typing import NDArray
from onnx import numpy_helper
from onnx.helper import make_node, make_opsetid

# With larger weights, sums of byte products saturate on x86 processors that lack VNNI.
_LARGEST_WEIGHT = 64


def quantised(content: bytes, samples: list[NDArray[np.int64]]) -> bytes:
    """`samples` are batches of tokens that show the usual size of each channel."""
    model = onnx.load_from_string(content)
    graph = model.graph
    weights = {tensor.name: tensor for tensor in graph.initializer}
    products: dict[str, list[onnx.NodeProto]] = {}
    for node in graph.node:
        if node.op_type == "MatMul" and node.input[1] in weights and len(weights[node.input[1]].dims) == 2:
            products.setdefault(node.input[0], []).append(node)
    constants = {"one": np.float32(1), "step": np.float32(1 / 127), "zero": np.uint8(128)}
    replacements: dict[str, list[onnx.NodeProto]] = {}
    for name, seen in zip(products, _activations(content, list(products), samples), strict=True):
        matrices = [numpy_helper.to_array(weights[node.input[1]]) for node in products[name]]
        centre = seen.mean(axis=0)
        balance = np.sqrt((np.hstack(matrices).std(axis=1) + 1e-6) / (seen.std(axis=0) + 1e-6))
        constants |= {f"{name}.centre": centre, f"{name}.balance": balance}
        for node, matrix in zip(products[name], matrices, strict=True):
            result, balanced = node.output[0], matrix / balance[:, None]
            steps = np.abs(balanced).max(axis=0) / _LARGEST_WEIGHT + 1e-12
            constants |= {
                f"{result}.weights": np.rint(balanced / steps).astype(np.int8),
                f"{result}.steps": steps,
                f"{result}.offset": centre @ matrix,
            }
            replacements[result] = (_to_bytes(name) if node is products[name][0] else []) + _product(name, result)
    nodes = [new for node in graph.node for new in replacements.get(node.output[0], [node])]
    used = {name for node in nodes for name in node.input}
    tensors = [tensor for name, tensor in weights.items() if name in used]
    tensors += [numpy_helper.from_array(np.asarray(value), name) for name, value in constants.items()]
    rewritten = onnx.helper.make_graph(nodes, graph.name, graph.input, graph.output, tensors)
    operators = [*model.opset_import, make_opsetid("com.microsoft", 1)]
    return onnx.helper.make_model(rewritten, opset_imports=operators, ir_version=model.ir_version).SerializeToString()


def _activations(content: bytes, names: list[str], samples: list[NDArray[np.int64]]) -> list[NDArray[np.float32]]:
    """For each name, its values on the samples, one row a token."""
    model = onnx.load_from_string(content)
    model.graph.output.extend(onnx.ValueInfoProto(name=name) for name in names)
    session = onnxruntime.InferenceSession(model.SerializeToString(), providers=["CPUExecutionProvider"])
    runs = [session.run(names, {"tokens": tokens}) for tokens in samples]
    return [np.vstack([part.reshape(-1, part.shape[-1]) for part in parts]) for parts in zip(*runs, strict=True)]


def _to_bytes(name: str) -> list[onnx.NodeProto]:
    return [
        make_node("Sub", [name, f"{name}.centre"], [f"{name}.centred"]),
        make_node("Mul", [f"{name}.centred", f"{name}.balance"], [f"{name}.balanced"]),
        make_node("Abs", [f"{name}.balanced"], [f"{name}.sizes"]),
        make_node("ReduceMax", [f"{name}.sizes"], [f"{name}.largest"], axes=[-1]),
        make_node("Mul", [f"{name}.largest", "step"], [f"{name}.step"]),
        make_node("Div", [f"{name}.balanced", f"{name}.step"], [f"{name}.scaled"]),
        make_node("QuantizeLinear", [f"{name}.scaled", "one", "zero"], [f"{name}.bytes"]),
    ]


def _product(name: str, result: str) -> list[onnx.NodeProto]:
    factors = [f"{name}.bytes", f"{result}.weights", "one", f"{result}.steps", "zero"]
    return [
        make_node("MatMulIntegerToFloat", factors, [f"{result}.scaled_product"], domain="com.microsoft"),
        make_node("Mul", [f"{result}.scaled_product", f"{name}.step"], [f"{result}.centred_product"]),
        make_node("Add", [f"{result}.centred_product", f"{result}.offset"], [result]),
    ]
