"""The entry point. Each command is a module of this package, whose `run(args)` returns the exit status."""

import io
import os
import sys
from collections.abc import Sequence
from importlib import import_module

from ..errors import ConvergenceError
from ..messages import message_of, with_flags
from .arguments import PROGRAM, build_parser


def main(argv: Sequence[str] | None = None) -> int:
    """Run one command, and return the exit status. A fault in the input is one message on standard error."""
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="backslashreplace")  # A console may lack the letters of a group's name.
    args = build_parser().parse_args(argv)
    try:
        status: int = import_module(f".{args.command}", __package__).run(args)
        sys.stdout.flush()
        return status
    except BrokenPipeError:
        # The reader, such as `head`, has gone; Python would complain again when it flushes at exit.
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        return 1
    except KeyboardInterrupt:
        return 130
    except OSError as error:
        message = f"{error.filename}: {error.strerror}." if error.filename else str(error)
    except (ValueError, TypeError, ConvergenceError) as error:
        message = with_flags(message_of(error), vars(args))
    print(f"{PROGRAM}: {message}", file=sys.stderr)
    return 1
