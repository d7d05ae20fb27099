"""The temporary folder through which Blender and one worker process talk."""

from pathlib import Path


class Mailbox:
    """Blender makes a job's folder when it submits the job, and removes it once it has the outcome.

    An idle process retires by removing `jobs`. The system refuses that while a job's folder is in it, and refuses a
    new job's folder afterwards, so no job is ever lost between the two.
    """

    def __init__(self, folder: Path) -> None:
        self.folder = folder
        self.events, self.jobs = folder / "events", folder / "jobs"

    def job(self, number: int) -> Path:
        return self.jobs / str(number)

    def request(self, number: int) -> Path:
        return self.job(number) / "request"

    def result(self, number: int) -> Path:
        return self.job(number) / "result"
