"""What a kernel can tell the compiler. To Python it means nothing."""

from typing import Any

from gridlab.jit.linking import inline


@inline
def rarely(condition: Any) -> Any:
    """The condition. What it guards is moved out of the way, so that the usual path runs straight."""
    return condition


def compiled_rarely() -> Any:
    """A weighted branch around nothing, which LLVM merges with the caller's. Numba's variables would hide `expect`."""
    from llvmlite import ir
    from numba import extending, types

    def emit(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        holds = context.is_true(builder, signature.args[0], arguments[0])
        with builder.if_then(holds, likely=False):
            builder.asm(ir.FunctionType(ir.VoidType(), []), "", "", [], side_effect=True)
        return holds

    return extending.intrinsic(lambda typing, condition: (types.boolean(condition), emit))
