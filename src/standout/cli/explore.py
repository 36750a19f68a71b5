"""`standout explore`"""

from importlib.util import find_spec
from pathlib import Path

from standout.cli.output import say
from standout.cli.reading import ReadFlags
from standout.errors import InputError
from standout.table.addresses import without_password


def run(
    file: str | None = None,
    /,
    *,
    workspace: Path | None = None,
    port: int = 0,
    browser: bool = True,
    reading: ReadFlags | None = None,
) -> None:
    """Search, edit and compare subgroups in your browser. No data leaves this machine.

    Parameters
    ----------
    file
        A table, or a file of baskets. Without it, the page asks for one.
    workspace
        A workspace that the page has saved. Its searches are run again on the file.
    port
        The port to listen on, at 127.0.0.1. With 0, any that is free.
    browser
        Open the page in your browser.
    """
    if not all(map(find_spec, ("starlette", "uvicorn"))):
        raise InputError("The explorer is not installed. Run: pip install 'standout[explore]'")
    from standout.explorer import saving
    from standout.explorer.dataset import DataFile
    from standout.explorer.guard import knows_users
    from standout.explorer.server import Explorer
    from standout.explorer.workspace import Workspace

    options = (reading or ReadFlags()).options()
    if options and file is None:
        raise InputError("The options for reading a file need a FILE.")
    space = Workspace()
    if file is not None:
        space.open_first(DataFile(file, without_password(file), options))
    if workspace:
        saving.load(space, workspace)
    explorer = Explorer(space, port)
    print(explorer.address if knows_users() else explorer.link, flush=True)
    if knows_users():
        say(f"From another account, or from Windows into WSL, open {explorer.link}")
    say("The explorer is running. Press Ctrl-C to stop it.")
    explorer.run(browser)
