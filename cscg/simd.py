"""The two inner loops of message passing, in explicit vectors of eight.

LLVM would take them 32 at a time and the rest singly, which for 70 clones doubles the time. Each
takes four rows of one block of C-ordered `counts`, whose width is a multiple of `LANES`.
"""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.extending import intrinsic

LANES = 8
FUSED = ["contract"]


@contextmanager
def _each_vector(context: Any, builder: Any, signature: Any, args: Any) -> Iterator[list[Any]]:
    """Inside a loop across the width: pointers into the vector, then into each of the rows."""
    vector, counts = (
        context.make_array(signature.args[k])(context, builder, args[k]) for k in (0, 1)
    )
    _, height, width = cgutils.unpack_tuple(builder, counts.shape)
    top, firsts = builder.mul(args[2], height), [vector.data]
    for row in cgutils.unpack_tuple(builder, args[3]):
        firsts.append(builder.gep(counts.data, [builder.mul(builder.add(top, row), width)]))
    kind = _lanes(context, signature).as_pointer()
    with cgutils.for_range_slice(builder, width.type(0), width, width.type(LANES)) as (j, _):
        yield [builder.bitcast(builder.gep(first, [j]), kind) for first in firsts]


def _lanes(context: Any, signature: Any) -> Any:
    return ir.VectorType(context.get_value_type(signature.args[0].dtype), LANES)


def _load(builder: Any, pointer: Any) -> Any:
    return builder.load(pointer, align=4)


def _add_rows(_: Any, out: Any, counts: Any, block: Any, rows: Any, weights: Any) -> Any:
    """out += Σ weights[r] counts[block, rows[r]]."""

    def build(context: Any, builder: Any, signature: Any, args: Any) -> None:
        blank, first = _lanes(context, signature)(None), ir.VectorType(ir.IntType(32), LANES)(None)
        spread = [
            builder.shuffle_vector(
                builder.insert_element(blank, x, ir.IntType(32)(0)), blank, first
            )
            for x in cgutils.unpack_tuple(builder, args[4])
        ]
        with _each_vector(context, builder, signature, args) as (target, *sources):
            total = _load(builder, target)
            for weight, source in zip(spread, sources, strict=True):
                product = builder.fmul(weight, _load(builder, source), flags=FUSED)
                total = builder.fadd(total, product, flags=FUSED)
            builder.store(total, target, align=4)

    return types.void(out, counts, block, rows, weights), build


def _dot_rows(_: Any, vector: Any, counts: Any, block: Any, rows: Any) -> Any:
    """counts[block, rows[r]] · vector, for each r."""

    def build(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        kind = _lanes(context, signature)
        totals = [cgutils.alloca_once_value(builder, kind(None)) for _ in rows]
        with _each_vector(context, builder, signature, args) as (own, *sources):
            for total, source in zip(totals, sources, strict=True):
                product = builder.fmul(_load(builder, own), _load(builder, source), flags=FUSED)
                builder.store(builder.fadd(builder.load(total), product, flags=FUSED), total)
        sums = []
        for lanes in map(builder.load, totals):
            for half in (4, 2, 1):
                turned = ir.VectorType(ir.IntType(32), LANES)([k ^ half for k in range(LANES)])
                lanes = builder.fadd(lanes, builder.shuffle_vector(lanes, lanes, turned))
            sums.append(builder.extract_element(lanes, ir.IntType(32)(0)))
        return context.make_tuple(builder, signature.return_type, sums)

    return types.UniTuple(vector.dtype, len(rows))(vector, counts, block, rows), build


add_rows: Any = intrinsic(_add_rows)
dot_rows: Any = intrinsic(_dot_rows)
