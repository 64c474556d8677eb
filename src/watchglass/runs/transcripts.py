"""The transcripts in a log of any format."""

from collections.abc import Iterator

from watchglass.runs.formats.inspect_zip import Transcript, read_messages
from watchglass.runs.formats.run_files import open_run_files


def read_transcripts(path: str) -> Iterator[Transcript]:
    files = open_run_files(path)
    return files.transcripts() if files else read_messages(path)
