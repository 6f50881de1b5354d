"""The `permlearn` command. It imports little until it has read its arguments, so that `--help` is quick."""

import argparse
import os
import sys
from collections.abc import Callable, Sequence
from pathlib import Path

from permlearn_ui.hosting import Host

_OTHER_OPTIONS = """\
`permlearn export FOLDER` writes the lessons as a site that needs no server; see `permlearn export --help`.

Any other option goes on to `streamlit run`, for example:
  --server.port 8600        listen on another port than 8501
  --server.headless true    do not open a browser
"""

LESSONS_VARIABLE = "PERMLEARN_LESSONS"
"""The environment variable that names the folder of a teacher's own lessons."""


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


def _add_course_options(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "--lessons",
        type=existing_folder,
        metavar="FOLDER",
        help="add the lesson in each Markdown file of this folder, with any data files beside them",
    )
    parser.add_argument(
        "--learners",
        type=existing_folder,
        metavar="FOLDER",
        help="put the learner in each Python file of this folder on Trials, Regret and the leaderboard. "
        "The files run with your rights",
    )


def _enrol(folder: Path) -> None:
    from permlearn_plots.inputs.learners import enrol

    for verdict in enrol(folder):
        print(f"  {verdict}", flush=True)


def _add_lessons(folder: Path) -> None:
    """Their mistakes come to light now, and not in front of the class."""
    from permlearn_plots.lessons import Course

    print(f"  Checking the lessons in {folder}", flush=True)
    course = Course.read(folder)
    if mistakes := course.check_own():
        sys.exit("\n".join(mistakes))
    for lesson in course.own:
        print(f"  /?lesson={lesson.name}  {lesson.title}", flush=True)
    os.environ[LESSONS_VARIABLE] = str(folder)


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
    _add_course_options(parser)
    given, for_streamlit = parser.parse_known_args(words)
    if given.learners:
        _enrol(given.learners)
    if given.lessons:
        _add_lessons(given.lessons)

    from streamlit.web.cli import main as streamlit

    if given.host:
        for_streamlit = [*given.host.options(), *for_streamlit]
        given.host.announce_when_serving()
    # Streamlit finds its config beside the app.
    streamlit(["run", str(app_path()), *for_streamlit], prog_name="streamlit")


def export(words: Sequence[str]) -> None:
    parser = argparse.ArgumentParser(
        prog="permlearn export",
        description="Write the home page, every lesson and the reference as static pages, which work from "
        "disk or from any web host. Only files that an earlier export wrote are ever replaced.",
    )
    parser.add_argument("folder", type=Path, metavar="FOLDER", help="where to write; it is made if need be")
    _add_course_options(parser)
    given = parser.parse_args(words)
    if given.learners:
        _enrol(given.learners)

    from permlearn_core import InputError
    from permlearn_plots.lessons import Course
    from permlearn_plots.site import export_site

    try:
        size = export_site(
            given.folder, Course.read(given.lessons), lambda part: print(f"  {part}", flush=True)
        )
    except InputError as error:
        sys.exit(str(error))
    except OSError as error:
        sys.exit(f"The site could not be written to {given.folder}: {error.strerror}.")
    print(f"Wrote {size / 1e6:.1f} MB. Open {(given.folder / 'index.html').resolve().as_uri()}")


COMMANDS: dict[str, Callable[[Sequence[str]], None]] = {"export": export}
"""What a first word does instead of serving. Each reads the remaining words with a parser of its own."""


def main() -> None:
    # Not argparse's subcommands, which would take the 8600 of `--server.port 8600` for one.
    words = sys.argv[1:]
    if words and words[0] in COMMANDS:
        COMMANDS[words[0]](words[1:])
    else:
        serve(words)


if __name__ == "__main__":
    main()
