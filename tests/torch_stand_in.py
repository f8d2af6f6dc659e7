"""As much of PyTorch as aureole.torch and its test use, for where PyTorch is not installed."""

from types import SimpleNamespace

import numpy as np


class Tensor:
    def __init__(self, values, dtype=None, device="cpu", requires_grad=False):
        self.values = np.array(values, dtype)
        self.dtype, self.device, self.requires_grad, self.grad = self.values.dtype, device, requires_grad, None

    def numpy(self, *, force):
        return self.values


class Function:
    @classmethod
    def apply(cls, *inputs):
        context = SimpleNamespace(needs_input_grad=[each.requires_grad for each in inputs])
        outputs = cls.forward(context, *inputs)
        for output in outputs:
            output.step = cls, context, inputs
        return outputs


def backward(outputs, slopes):
    function, context, inputs = outputs[0].step
    for each, gradient in zip(inputs, function.backward(context, *slopes), strict=True):
        assert gradient is None or (gradient.dtype, gradient.values.shape) == (each.dtype, each.values.shape)
        each.grad = gradient


tensor = Tensor
autograd = SimpleNamespace(
    Function=Function, backward=backward, function=SimpleNamespace(once_differentiable=lambda f: f)
)
