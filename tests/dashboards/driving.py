"""A visitor without a browser."""

from somlab.dashboards.actions import Command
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
