"""A visitor without a browser."""

import io
import json
import threading

from somlab.dashboards.actions import Command
from somlab.dashboards.app import create_app
from somlab.dashboards.sources import Source
from somlab.dashboards.states import State


def state_of(study):
    return State(Source.of(study.table)).showing(study)


def finish(visitor):
    while job := visitor.job:
        assert job.finished.wait(300)
        visitor.settle()
    visitor.saver.wait()
    return visitor


def do(visitor, action, wait=True, **arguments):
    with visitor.lock:
        visitor.take(Command(action, arguments, visitor.state.edition))
    return finish(visitor) if wait else visitor


class Tab:
    """Asks as sync.js does."""

    def __init__(self, state):
        self.client, self.count, self.answer = create_app(state).server.test_client(), 0, {"edition": None, "parts": {}}
        self.parts = {}
        self.send()

    def send(self, action=None, file=None, /, **given):
        self.count += 1
        commands = [{"number": self.count, "action": action, "given": given, "edition": self.answer["edition"]}]
        message = {"tab": "a", "sender": "b", "dark": False, "width": 1280, "returning": False, "path": ""}
        message |= {"commands": commands if action else [], "parts": list(self.answer["parts"])}
        form = {"message": json.dumps(message)} | ({str(self.count): (io.BytesIO(file[1]), file[0])} if file else {})
        self.answer = self.client.post("/api/sync", data=form).json
        self.parts = {version: self.parts.get(version, content) for version, content in self.answer["parts"].items()}
        return json.dumps(self.answer)

    def settle(self):
        while self.answer["busy"]:
            threading.Event().wait(0.05)
            self.send()
        return self.send()
