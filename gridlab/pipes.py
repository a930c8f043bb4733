"""A child process's end of the pipes to GridLab."""

import os
from typing import BinaryIO


def take_over() -> tuple[BinaryIO, BinaryIO]:
    """Move the orders and the replies out of reach: what is printed joins standard error, and there is nothing to read.

    On Windows, a library that looks at standard input as it loads would hang while another thread waits on that pipe.
    """
    orders, replies = os.fdopen(os.dup(0), "rb"), os.fdopen(os.dup(1), "wb")
    os.dup2(os.open(os.devnull, os.O_RDONLY), 0)
    os.dup2(2, 1)
    return orders, replies
