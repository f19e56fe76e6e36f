"""`Capstone`: what a student calls. It finds their files, and checks what they typed."""

import os
from collections.abc import Mapping
from dataclasses import replace
from pathlib import Path
from typing import Any

from warpbook.compiler import text
from warpbook.drawing.picture import Picture
from warpbook.errors import WarpbookError
from warpbook.judge import work
from warpbook.lessons.capstone import attempts, exercise, replies, report, rubric
from warpbook.lessons.capstone.attempts import MODEL, STUDENT, Attempt
from warpbook.lessons.capstone.prompts import Prompt
from warpbook.lessons.capstone.responses import NoAnswer
from warpbook.lessons.capstone.server import Server
from warpbook.lessons.capstone.tracks import Tracks, texts_of
from warpbook.lessons.capstone.worklog import Worklog
from warpbook.system.display import Notice, Table
from warpbook.system.files import write_whole

Place = str | os.PathLike[str]
_SPENT = Notice("The model has used its budget. To go on, state a larger number of rounds.")
_EMPTY = Notice("The worklog is empty. Call `start()`, or make an attempt.")


class Capstone:
    """One operator's worklog, in `folder` or else in work/. Making one writes nothing."""

    def __init__(self, operator: str, folder: Place | None = None, author: str = "student") -> None:
        self.operator = exercise.find(operator)
        name = self.operator.name.removeprefix(exercise.PREFIX)
        usual = work.copy_of(self.operator)
        self.file = (Path(folder) / usual.name if folder else usual).absolute()
        self.author = _words("author", author) or STUDENT
        self._log = Worklog(self.file.with_suffix(".worklog.yaml"), name)
        self._tracks = Tracks(self.operator, self._log)
        self._reply_file = self.file.with_suffix(".reply.txt")
        self._latest: int | None = None  # the attempt that `attempt` last showed

    def __repr__(self) -> str:
        return f"<Capstone in {work.shown(self._log.path)}>"

    @property
    def attempts(self) -> list[Attempt]:
        return self._log.read().attempts

    def start(self) -> Attempt:
        """Copy the starter to `file` if nothing is there, and judge it once, as attempt 0."""
        _create(self.file, starter := text.read(self.operator.starter))
        if text.read(self.file) != starter:
            print(f"{work.shown(self.file)} has other code, and is kept. This is the starter:")
        return self._tracks.resume().attempts[0]

    def attempt(
        self, source: Place | None = None, *, hypothesis: str, prediction: str
    ) -> Attempt | Notice:
        """Judge and log a string of CUDA or a file; with neither, `file`."""
        hypothesis, prediction = _words("hypothesis", hypothesis), _words("prediction", prediction)
        code = self._code(self.file if source is None else source)
        if code.split() == text.read(self.operator.starter).split():
            return Notice("This is still the starter, so nothing was logged. Edit it first.")
        if not (hypothesis and prediction):
            return Notice("Nothing was judged. Write your hypothesis and your prediction first.")
        made = self._tracks.student(self.author, code, hypothesis, prediction)
        if isinstance(made, Attempt):
            self._latest = made.number
        return made

    def conclude(self, conclusion: str, attempt: int | None = None) -> Notice:
        """What your latest attempt taught you, or the one with this number."""
        if not (conclusion := _words("conclusion", conclusion)):
            return Notice("The conclusion is empty, so nothing was logged.")
        logged = {each.number: each for each in self.attempts}
        number = attempt
        if number is None:
            own = [each.number for each in logged.values() if each.track == STUDENT]
            number = self._latest or max(own, default=None)
        if number not in logged:
            which = "of yours yet" if attempt is None else repr(attempt)
            raise WarpbookError(f"there is no attempt {which} to draw a conclusion from")
        same = [each.number for each in logged.values() if each.conclusion == conclusion]
        if same and number not in same and attempt is None:  # the cell still has its old text
            return Notice(
                f"That is your conclusion from attempt {same[-1]}. Write one for attempt {number}, "
                f"or repeat it with `attempt={number}`."
            )
        if number not in same:
            self._log.add(conclusion=number, text=conclusion)
        return Notice(f"Logged for attempt {number}.")

    def run_model(
        self,
        server: str,
        model: str,
        rounds: int,
        timeout: float = 300,
        options: Mapping[str, Any] | None = None,
    ) -> Table | Notice:
        """Let a model go on until it has had so many rounds in all. `options` go to the server."""
        if not server:
            return Notice("No server is named, so nothing was sent.")
        asked = Server(server, model, timeout, options or {})
        self._tracks.state_budget(rounds)
        while prompt := self._tracks.prompt():
            reply = asked.ask(prompt)
            if isinstance(reply, NoAnswer):
                print(f"Stopped. {reply.reason} No round was spent on this: run it again to go on.")
                break
            print(self._tracks.model(model, reply).heading, flush=True)
        return self.table()

    def prompt(self, rounds: int) -> Prompt | Notice:
        """The next round's prompt, for you to paste into any chat."""
        self._tracks.state_budget(rounds)
        if not (prompt := self._tracks.prompt()):
            return _SPENT
        _create(self._reply_file, "")
        return Prompt(prompt, work.shown(self._reply_file))

    def paste(self, model: str, file: Place | None = None) -> Attempt | Notice:
        """Judge a model's reply as its next round. It is read from a file, and never run."""
        path = Path(file) if file else self._reply_file
        written = text.read(path) if file or path.exists() else ""
        if not written.strip():
            return Notice(f"There is no reply in {work.shown(path)} yet.")
        if not (model := _words("model", model)):
            return Notice("Nothing was judged. Name the model that wrote the reply.")
        if not self._log.read().budgets:
            raise WarpbookError("the model has no budget yet: call `prompt(rounds=...)` first")
        reply = replies.parse(written)
        for last in self._tracks.resume().rounds[-1:]:
            if all(getattr(last, name) == value for name, value in texts_of(reply).items()):
                return last
        return self._tracks.model(model, reply) if self._tracks.prompt() else _SPENT

    def reflect(self, **answers: str) -> Notice:
        """Answer the report's questions. It lists those that are still open."""
        if unknown := answers.keys() - rubric.QUESTIONS.keys():
            raise WarpbookError(f"{min(unknown)} is not one of {', '.join(rubric.QUESTIONS)}")
        known = self._log.read().reflections
        for name, answer in answers.items():
            if (answer := _words(name, answer)) and answer != known.get(name):
                self._log.add(reflection=name, text=answer)
                known[name] = answer
        left = [f"{name}: {asked}" for name, asked in rubric.QUESTIONS.items() if name not in known]
        return Notice("\n".join(["Still open:", *left]) if left else "Every question is answered.")

    def table(self) -> Table | Notice:
        if not (logged := self.attempts):
            return _EMPTY
        best = [attempts.best(attempts.lineage(logged, track)) for track in (STUDENT, MODEL)]
        rows = [
            [f"{each.number} {each.track}{' *' * (each in best)}", each.outcome, _gist(each)]
            for each in logged
        ]
        cards = " and ".join(dict.fromkeys(each.gpu for each in logged if each.seconds))
        note = f"* the best of a track. {f'Timed on {cards}.' if cards else 'Nothing was timed.'}"
        if attempts.estimated(logged):
            note += f" {attempts.ABOUT_ESTIMATES}"
        return Table(["attempt", "result", "hypothesis"], rows, note)

    def plot(self) -> Picture | Notice:
        contents = self._log.read()
        return report.picture(self.operator, contents) if contents.attempts else _EMPTY

    def report(self, file: Place | None = None) -> Notice:
        """Write the report to hand in."""
        if not (contents := self._log.read()).attempts:
            return _EMPTY
        contents.attempts = [  # a name can be given late
            replace(each, author=self.author) if each.author == each.track == STUDENT else each
            for each in contents.attempts
        ]
        wanted = Path(file).absolute() if file else self.file.with_suffix(".report.html")
        path = report.save(report.render(self.operator, contents), wanted)
        return Notice(f"The report is {work.shown(path)}. Hand it in with the worklog.")

    def _code(self, source: object) -> str:
        if isinstance(source, str) and not text.CU_FILE.fullmatch(source):
            if not source.strip():
                raise WarpbookError("the attempt is empty")
            return text.tidy(source)
        if not isinstance(source, str | os.PathLike):
            raise WarpbookError(f"an attempt is a string of CUDA or a Path, not {source!r:.60}")
        if source == self.file:
            _create(self.file, text.read(self.operator.starter))
        return text.read(Path(source))


def _words(name: str, value: object) -> str:
    if not isinstance(value, str):
        raise WarpbookError(f"{name} must be a string, but got {value!r:.60}")
    return text.tidy(value).strip()


def _gist(attempt: Attempt) -> str:
    words = " ".join(attempt.hypothesis.split())
    return words if len(words) <= 60 else f"{words[:57]}..."


def _create(path: Path, content: str) -> None:
    """Only if nothing is there."""
    try:
        if not os.path.lexists(path):
            write_whole(path, content)
    except OSError as error:
        raise WarpbookError(f"cannot write {path}: {error.strerror}") from None
