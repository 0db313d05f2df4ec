"""Matrix products in eight bits, by ONNX Runtime. PyTorch has no lasting interface to them."""

import os
from collections.abc import Callable
from typing import Any

import numpy as np
from numpy.typing import NDArray

os.environ["ORT_DISABLE_TELEMETRY"] = "1"  # it is read on import

import onnxruntime
from onnx import TensorProto, helper, numpy_helper

Floats = NDArray[np.float32]


def whole_number_product(
    weight: NDArray[np.int8], scales: Floats, largest: int
) -> Callable[[Floats], Floats]:
    """`round(rows) @ weight * scales`, for rows within ±`largest`. It uses the calling thread."""
    constants: dict[str, NDArray[Any]] = {
        "weight": weight,
        "scales": scales,
        "one": np.array(1, np.float32),
        "zero": np.array(largest + 1, np.uint8),  # what stands for 0 in unsigned bytes
    }
    steps = [
        helper.make_node("QuantizeLinear", ["rows", "one", "zero"], ["bytes"]),
        helper.make_node(
            "MatMulIntegerToFloat",
            ["bytes", "weight", "one", "scales", "zero"],
            ["result"],
            domain="com.microsoft",
        ),
    ]
    graph = helper.make_graph(
        steps,
        "product",
        [helper.make_tensor_value_info("rows", TensorProto.FLOAT, [None, weight.shape[0]])],
        [helper.make_tensor_value_info("result", TensorProto.FLOAT, [None, weight.shape[1]])],
        [numpy_helper.from_array(value, name) for name, value in constants.items()],
    )
    operators = [helper.make_opsetid("", 17), helper.make_opsetid("com.microsoft", 1)]
    model = helper.make_model(graph, opset_imports=operators, ir_version=8)
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = 1
    options.enable_cpu_mem_arena = False  # or every layer would keep its largest result's memory
    onnxruntime.disable_telemetry_events()
    session = onnxruntime.InferenceSession(
        model.SerializeToString(), options, providers=["CPUExecutionProvider"]
    )
    return lambda rows: session.run(None, {"rows": rows})[0]
