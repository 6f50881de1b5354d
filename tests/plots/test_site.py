import pytest

from permlearn_core import InputError
from permlearn_plots.lessons import Course
from permlearn_plots.site import export_site, folder
from permlearn_plots.site.folder import ASSETS, RECORD, write_files

FIRST = {"index.html": b"one", "old.html": b"old", f"{ASSETS}/a.js": b"a"}
SECOND = {"index.html": b"two", f"{ASSETS}/b.js": b"b"}


def contents(root):
    files = {path.relative_to(root).as_posix(): path for path in root.rglob("*") if path.is_file()}
    return {name: path.read_bytes() for name, path in files.items() if name != RECORD}


def test_a_second_export_replaces_the_first_and_leaves_the_rest(tmp_path):
    write_files(tmp_path / "new/site", FIRST)
    site = tmp_path / "new/site"
    others = {"notes.txt": b"mine", f"{ASSETS}/mine.js": b"mine", "old.html": b"edited"}
    for name, content in others.items():
        (site / name).write_bytes(content)
    write_files(site, SECOND)
    assert contents(site) == SECOND | others


@pytest.mark.parametrize("exported_before", [False, True])
@pytest.mark.parametrize("name", ["index.html", RECORD])
def test_anothers_file_in_the_way_stops_the_whole_export(tmp_path, name, exported_before):
    if exported_before:
        write_files(tmp_path, FIRST)
    (tmp_path / name).parent.mkdir(exist_ok=True)
    (tmp_path / name).write_bytes(b"mine")
    before = contents(tmp_path)
    with pytest.raises(InputError, match=f"Nothing was written.*{name}"):
        write_files(tmp_path, SECOND)
    assert (contents(tmp_path), (tmp_path / name).read_bytes()) == (before, b"mine")


@pytest.mark.parametrize("name", ["index.html", ASSETS])
def test_nothing_is_written_through_a_link(tmp_path, name):
    site, elsewhere = tmp_path / "site", tmp_path / "elsewhere"
    site.mkdir()
    if name == ASSETS:
        elsewhere.mkdir()
    (site / name).symlink_to(elsewhere)
    with pytest.raises(InputError, match="Nothing was written"):
        write_files(site, FIRST)
    assert contents(tmp_path) == {}


def test_a_damaged_record_removes_nothing_outside_the_folder(tmp_path):
    site, outside = tmp_path / "site", tmp_path / "outside.txt"
    outside.write_bytes(b"mine")
    write_files(site, FIRST)
    with (site / RECORD).open("a") as record:
        record.writelines(
            f"{folder.digest(b'mine')} {name}\n" for name in ("../outside.txt", outside, "..", "")
        )
    write_files(site, SECOND)
    assert (outside.read_bytes(), contents(site)) == (b"mine", SECOND)


def test_an_export_that_was_cut_short_is_finished_by_the_next(tmp_path):
    write_files(tmp_path, SECOND)

    class Interrupted(dict):
        def items(self):
            yield from super().items()
            if (tmp_path / "old.html").exists():
                raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        write_files(tmp_path, Interrupted(FIRST))
    write_files(tmp_path, SECOND)
    assert contents(tmp_path) == SECOND


def test_a_mistake_in_a_lesson_writes_nothing(tmp_path):
    (tmp_path / "week.md").write_text("# Title\n/balancing\n{{No such}}")
    with pytest.raises(InputError, match=r"week\.md, line 3"):
        export_site(tmp_path / "site", Course.read(tmp_path))
    assert not (tmp_path / "site").exists()
