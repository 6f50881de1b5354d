"""The `permlearn` command."""

import sys
from pathlib import Path

from streamlit.web.cli import main as streamlit


def app_path() -> Path:
    """A wheel keeps the app inside this package; a checkout keeps it beside the package."""
    package = Path(__file__).resolve().parent
    installed = package / "site" / "app.py"
    return installed if installed.exists() else package.parent / "app.py"


def main() -> None:
    """Serve the dashboard. Options go on to `streamlit run`, which finds the config beside the app."""
    streamlit(["run", str(app_path()), *sys.argv[1:]], prog_name="streamlit")


if __name__ == "__main__":
    main()
