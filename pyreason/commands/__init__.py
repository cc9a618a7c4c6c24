"""The command line. Commands call the Python API and hold no logic; each imports what it needs when it runs."""

import atexit
import gc
import io
import sys
from typing import Any

import click

from pyreason.commands.ask import ask
from pyreason.commands.choose import choose
from pyreason.commands.classify import classify, similarity
from pyreason.commands.complete import complete
from pyreason.commands.distill import distill
from pyreason.commands.evaluate import evaluate
from pyreason.commands.kb import kb
from pyreason.commands.label import label
from pyreason.commands.learn import learn
from pyreason.commands.lint import lint
from pyreason.commands.match import match
from pyreason.commands.predict import predict
from pyreason.commands.shell import shell
from pyreason.commands.train import train
from pyreason.commands.train_generator import train_generator
from pyreason.commands.verify import verify
from pyreason.commands.why_not import why_not
from pyreason.errors import OverBudget, PyreasonError

_OBJECTS_BETWEEN_COLLECTIONS = 100_000


class BadInput(click.ClickException):
    exit_code = 2


class CutShort(click.ClickException):
    exit_code = 3


class Interrupted(click.ClickException):
    exit_code = 130


class _Commands(click.Group):
    def resolve_command(self, context: click.Context, words: list[str]) -> Any:
        for name, group in self.commands.items():
            is_misplaced = isinstance(group, click.Group) and words[0] in group.commands.keys() - self.commands.keys()
            if is_misplaced and not context.resilient_parsing:
                context.fail(f"No such command {words[0]!r}. Did you mean '{name} {words[0]}'?")
        return super().resolve_command(context, words)

    def invoke(self, context: click.Context) -> Any:
        try:
            return super().invoke(context)
        except BrokenPipeError:
            raise
        except KeyboardInterrupt as error:
            raise Interrupted("interrupted") from error
        except OverBudget as error:
            raise CutShort(str(error)) from error
        except PyreasonError as error:
            raise BadInput(str(error)) from error
        except MemoryError as error:
            raise CutShort("the machine ran out of memory; with a lower --memory, a search stops in time") from error
        except OSError as error:
            raise BadInput(f"{error.filename}: {error.strerror}" if error.filename else str(error)) from error


@click.group(
    cls=_Commands,
    commands=[
        ask,
        choose,
        classify,
        complete,
        distill,
        evaluate,
        kb,
        label,
        learn,
        lint,
        match,
        predict,
        shell,
        similarity,
        train,
        train_generator,
        verify,
        why_not,
    ],
    context_settings={"help_option_names": ["-h", "--help"]},
)
@click.version_option(package_name="pyreason-commonsense")
def main() -> None:
    """Reason over commonsense knowledge with Prolog rules, weak unification and proofs."""
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(encoding="utf-8", errors="backslashreplace")
    # Terms and proofs have no cycles, and the usual threshold spends a quarter of a large question looking for some.
    gc.set_threshold(_OBJECTS_BETWEEN_COLLECTIONS)
    # Python's last collections, over all that was imported, would take a tenth of a cold question's time.
    atexit.register(gc.freeze)
