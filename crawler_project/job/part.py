"""How a component takes part in a job."""

from collections.abc import Collection

from crawler_project.job.visit import Visit


class JobPart:
    """Override what you need, and join with `Job.add`. An OSError or a Refusal from here stops the crawl."""

    def opened(self) -> None:
        """The run begins: the store is the job's own from here on."""

    def declines(self, visit: Visit) -> bool:
        """The visit is about to start. True if it is not to: the part has then stored why."""
        return False

    def settling(self, visit: Visit) -> None:
        """The visit is over. Its outcome and its rows may still be changed."""

    def settled(self, visit: Visit) -> None:
        """The visit is being stored. What is written now commits with it."""

    def withdrawn(self, visits: Collection[Visit]) -> None:
        """These were answered by a wall, and are back in the queue."""

    def committing(self) -> None:
        """The store is about to commit."""

    def committed(self) -> None:
        """The store has committed, so files may follow it."""

    def has_more(self) -> bool:
        """The queue has run dry. True keeps the run going; call `Job.wake_engine` when that is over."""
        return False

    def ending(self, finished: bool) -> None:
        """The run is over, and what is written now is in the outputs."""

    def write_out(self, finished: bool) -> None:
        """Finish the files. The job only counts as finished once this has returned."""
