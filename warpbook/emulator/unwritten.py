"""Values that were loaded from shared memory which nobody had written.

A correct kernel may load one and never use it, as when it prefetches past its last tile. So the
fault waits until the value is used. Until then the register holds records of the bits and of where
they came from, a type that no arithmetic can take by accident.
"""

import numpy as np

from warpbook.emulator.threads import Values


def raw(values: Values) -> Values:
    """The same bits, as unsigned integers."""
    return values.view(f"u{values.itemsize}")


def mark(values: Values, addresses: Values | int, line: int) -> Values:
    """The values, each with the unwritten address that it came from, or 0 if it is sound."""
    bits = raw(values)
    shape = np.broadcast_shapes(bits.shape, np.shape(addresses))
    records = np.empty(shape, [("bits", bits.dtype), ("address", "u4"), ("line", "u4")])
    records["bits"], records["address"], records["line"] = bits, addresses, line
    return records


def alike(a: Values, b: Values) -> tuple[Values, Values]:
    """Two registers' values in one type, so that they can be mixed."""
    if a.dtype == b.dtype:
        return a, b
    if a.dtype.names or b.dtype.names:
        return (a if a.dtype.names else mark(a, 0, 0)), (b if b.dtype.names else mark(b, 0, 0))
    return raw(a), raw(b)
