"""From a path or a file object to bytes, and from bytes to text."""

import os
import re
import unicodedata
from dataclasses import dataclass
from functools import partial
from pathlib import PurePath
from typing import IO, TypeAlias

import chardet

from permlearn_core.errors import InputError

MOST_BYTES = 50 * 2**20
MOST_UNPACKED_BYTES = 200 * 2**20

# Among all code pages, a few accents in a short table are too little to tell the right one.
_USUAL_ENCODINGS = ["utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "utf-32", "cp1252"]
_OTHER_FORMATS = (".json", ".jsonl", ".xml", ".html", ".xes", ".pdf", ".rtf", ".fastq", ".fq")
_WEB_PAGE = re.compile(r"\s*<(?:!doctype|html|\?xml)", re.IGNORECASE)
_CODE_FENCE = re.compile(r"^```[\w-]* *$", re.MULTILINE)


@dataclass(frozen=True, repr=False)
class File:
    data: bytes
    name: str = ""

    @property
    def suffix(self) -> str:
        return PurePath(self.name).suffix.lower()

    @property
    def is_workbook(self) -> bool:
        return self.data.startswith((b"PK\x03\x04", b"\xd0\xcf\x11\xe0"))

    @property
    def is_array(self) -> bool:
        return self.data.startswith(b"\x93NUMPY")

    def text(self, encoding: str | None = None) -> str:
        """With composed accents, plain line ends, and blank lines in place of Markdown code fences."""
        if self.suffix in _OTHER_FORMATS:
            raise InputError(f"{self.suffix} files are not read. Save the data as CSV or plain text.")
        detect = partial(chardet.detect, max_bytes=MOST_BYTES, include_encodings=_USUAL_ENCODINGS)
        try:
            text = self.data.decode(encoding or str(detect(self.data)["encoding"]))
        except (UnicodeError, LookupError) as error:
            raise InputError(
                f"The file is not text in {encoding or 'UTF-8, UTF-16 or Windows-1252'}. "
                "Unpack it if it is compressed, save it as UTF-8, or name its encoding."
            ) from error
        text = unicodedata.normalize("NFC", text).replace("\r\n", "\n").replace("\r", "\n")
        if (at := text.find("\0")) >= 0:
            line = text.count("\n", 0, at) + 1
            raise InputError(f"Line {line} holds a NUL byte, so this is not plain text. Save it as UTF-8.")
        text = text.replace("\ufeff", "")
        if _WEB_PAGE.match(text):
            raise InputError("This is a web page or XML, not a table. Download the data itself, as CSV.")
        return _CODE_FENCE.sub("", text) if "```" in text else text


FileSource: TypeAlias = str | os.PathLike[str] | IO[bytes] | IO[str] | File


def open_file(source: FileSource) -> File:
    """Reads no further than the size limit. A string is a path; wrap pasted text in `io.StringIO`."""
    if isinstance(source, str | os.PathLike):
        try:
            with open(source, "rb") as stream:
                return open_file(stream)
        except OSError as error:
            raise InputError(f"{os.fspath(source)!r:.200} cannot be opened: {error.strerror}.") from error
    if not isinstance(source, File):
        if not hasattr(source, "read"):
            raise InputError(f"Pass a path or a binary file object, not {type(source).__name__}.")
        data = source.read(MOST_BYTES + 1)
        name = str(getattr(source, "name", ""))
        source = File(data.encode(errors="replace") if isinstance(data, str) else data, name)
    if len(source.data) > MOST_BYTES:
        raise InputError(f"The file is over the limit of {MOST_BYTES >> 20} MB. Keep fewer rows or columns.")
    return source
