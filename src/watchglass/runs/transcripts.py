"""The transcripts in a log of any format."""

from collections.abc import Iterator

from watchglass.runs.log_messages import Transcript, read_messages
from watchglass.runs.run_files import open_run_files


def read_transcripts(path: str) -> Iterator[Transcript]:
    files = open_run_files(path)
    return files.transcripts() if files else read_messages(path)
