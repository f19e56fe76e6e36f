"""The measurements that no notebook makes. `record` makes them, and `test` audits them."""

from warpbook.cli import conformance, estimate_jobs, headlines, key_log, what_ifs
from warpbook.measuring import calibrating, measure


def obtain_all(for_course: bool = True) -> set[str]:
    """The names of their recordings. Some take long, and serve only the course's own cards."""

    def obtain() -> None:
        headlines.ratios()
        conformance.obtain_all()
        if for_course:
            what_ifs.obtain_all()
            calibrating.obtain_times()
            for candidates, case in estimate_jobs.jobs().values():
                measure(candidates, case)

    return set(key_log.during(obtain)[1])
