"""The entry point: finds subcommands, and turns users' errors into one line."""

import importlib
import pkgutil
from typing import Any

import click

from hier_seg.cli import commands
from hier_seg.errors import HierSegError


class _Commands(click.Group):
    def list_commands(self, ctx: click.Context) -> list[str]:
        return [module.name for module in pkgutil.iter_modules(commands.__path__)]

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        if cmd_name not in self.list_commands(ctx):
            return None
        command: click.Command = importlib.import_module(f"{commands.__name__}.{cmd_name}").command
        return command

    def invoke(self, ctx: click.Context) -> Any:
        try:
            return super().invoke(ctx)
        except BrokenPipeError:
            raise  # As after `| head`: click ends quietly.
        except (HierSegError, OSError) as error:
            raise click.ClickException(str(error)) from error


@click.group(cls=_Commands, context_settings={"help_option_names": ["-h", "--help"], "show_default": True})
@click.version_option(package_name="hier_seg")
def main() -> None:
    """Segment and label RGB-D frames, and find objects in them."""
