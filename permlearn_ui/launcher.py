"""The `permlearn` command. It imports little until it has read its arguments, so that `--help` is quick."""

import argparse
import sys
from collections.abc import Callable, Sequence
from pathlib import Path

from permlearn_ui.hosting import Host

_OTHER_OPTIONS = """\
Any other option goes on to `streamlit run`, for example:
  --server.port 8600        listen on another port than 8501
  --server.headless true    do not open a browser
"""

LESSONS_VARIABLE = "PERMLEARN_LESSONS"
"""The environment variable that names the folder of a teacher's own lessons."""

COMMANDS: dict[str, Callable[[Sequence[str]], None]] = {}
"""What a first word does instead of serving. Each reads the remaining words with a parser of its own."""


def app_path() -> Path:
    """A wheel keeps the app inside this package; a checkout keeps it beside the package."""
    package = Path(__file__).resolve().parent
    installed = package / "site" / "app.py"
    return installed if installed.exists() else package.parent / "app.py"


def existing_folder(text: str) -> Path:
    """The `type` of an option that names a folder to read."""
    if not Path(text).is_dir():
        raise argparse.ArgumentTypeError(f"{text} is not a folder")
    return Path(text).resolve()


def serve(words: Sequence[str]) -> None:
    parser = argparse.ArgumentParser(
        prog="permlearn",
        description="Serve the PermLearn dashboard, by default to this machine only, at http://localhost:8501.",
        epilog=_OTHER_OPTIONS,
        formatter_class=argparse.RawDescriptionHelpFormatter,
        allow_abbrev=False,
    )
    parser.add_argument(
        "--host",
        type=Host.read,
        metavar="ADDRESS",
        help="also serve a class, who will type this: the machine's name, such as lectern.example.edu, or "
        "a proxy's full address, such as https://example.edu/permlearn. There is no login",
    )
    parser.add_argument(
        "--learners",
        type=existing_folder,
        metavar="FOLDER",
        help="put the learner in each Python file of this folder on Trials, Regret and the leaderboard. "
        "The files run with your rights",
    )
    given, for_streamlit = parser.parse_known_args(words)
    if given.learners:
        from permlearn_plots.inputs.learners import enrol

        for verdict in enrol(given.learners):
            print(f"  {verdict}", flush=True)

    from streamlit.web.cli import main as streamlit

    if given.host:
        for_streamlit = [*given.host.options(), *for_streamlit]
        given.host.announce_when_serving()
    # Streamlit finds its config beside the app.
    streamlit(["run", str(app_path()), *for_streamlit], prog_name="streamlit")


def main() -> None:
    # Not argparse's subcommands, which would take the 8600 of `--server.port 8600` for one.
    words = sys.argv[1:]
    if words and words[0] in COMMANDS:
        COMMANDS[words[0]](words[1:])
    else:
        serve(words)


if __name__ == "__main__":
    main()
