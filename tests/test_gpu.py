"""What only a GPU can show. The other tests train and parse on a GPU too, where there is one."""

import pytest
import torch
from conftest import KINDS

import armilu

pytestmark = pytest.mark.skipif(not torch.cuda.is_available(), reason="there is no GPU")


@pytest.mark.parametrize("kind", KINDS)
def test_a_gpu_parses_as_a_cpu_does(trained, kind):
    texts = ["I need a cheap hotel in the north .", "Thank you !", "What is the address ?"]
    on_cpu, on_gpu = (armilu.load(trained(kind), *place).parse(texts) for place in (("cpu", "fp32"), ("cuda", "bf16")))
    assert [parse.penman for parse in on_gpu] == [parse.penman for parse in on_cpu]
