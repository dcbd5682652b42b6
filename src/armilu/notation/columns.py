"""A list of acts as an Arrow column."""

import pyarrow as pa

_TEXTS = dict.fromkeys(("intent", "slot", "value", "canonical"), pa.string())

ACTS = pa.list_(pa.struct(_TEXTS | {"start": pa.int32(), "end": pa.int32()}))
