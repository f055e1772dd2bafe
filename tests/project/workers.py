"""What the real processes of the durability tests do. They fork from one server, to start at once."""

import itertools
import multiprocessing
import os
import resource
import signal
import sqlite3
import sys

from tests.graphs import ring
from whichnode import InputError, Project

context = multiprocessing.get_context("forkserver")
context.set_forkserver_preload([__name__, "sklearn.feature_extraction.text", "scipy.sparse.csgraph"])


def start(work, *arguments):
    """The process, and the end of a pipe that it reports to."""
    ours, theirs = context.Pipe(duplex=False)
    process = context.Process(target=work, args=(theirs, *arguments), daemon=True)
    process.start()
    theirs.close()
    return process, ours


def reports(pipe):
    try:
        while True:
            yield pipe.recv()
    except EOFError:
        return


def tell_for_ever(pipe, folder, name):
    project = Project(folder)
    pipe.send("ready")
    for number in itertools.count():
        who = f"{name}-{number}"
        project.tell({"n1": "a", "n2": "b", "n3": "c"}, who=who)
        pipe.send(who)


def label(pipe, folder, who, barrier, rounds):
    project = Project(folder)
    barrier.wait()
    for _ in range(rounds):
        batch = project.ask(3, who=who)
        project.tell({node: "abc"[int(node[1:]) % 3] for node in batch}, who=who)
        pipe.send(batch)
    project.tell({"n0": who}, who=who)


def build(folder, job):
    if job == "init":
        Project.create(folder, ring(8), labels={0: "a", 1: "b"}, strategy="random")
    elif job == "add":
        Project(folder).add(edges=[{"source": "n0", "target": "new"}])
    else:
        Project(folder).update(ring(9))


def die_at_step(pipe, folder, job, step):
    """Build, but be killed just before the given one of all the steps that touch the project's files."""
    steps = itertools.count()

    def watch(event, arguments):
        touches = event in ("open", "os.mkdir", "os.rename", "os.remove", "os.rmdir", "sqlite3.connect")
        if touches and folder.parent.name in str(arguments[0]) and next(steps) == step:
            os.kill(os.getpid(), signal.SIGKILL)

    sys.addaudithook(watch)
    build(folder, job)


def on_a_full_disk(pipe, folder, job, room):
    """No file can grow past `room` bytes: the kernel then refuses writes, as it does on a full disk."""
    resource.setrlimit(resource.RLIMIT_FSIZE, (room, room))
    try:
        if job == "tell":
            Project(folder).tell({f"n{number}": "c" for number in range(120)}, who="someone " * 20)
        elif job == "status":
            pipe.send(Project(folder).status())
        else:
            build(folder, job)
    except InputError as error:
        pipe.send(str(error))


def die_while_opening(pipe, folder, step):
    """Open the project, but be killed just before the given one of its SQL statements."""
    steps, connect = itertools.count(), sqlite3.connect

    def watched(*arguments, **options):
        db = connect(*arguments, **options)
        db.execute("PRAGMA cache_size = 1")  # so that half of the work is in the file
        db.set_trace_callback(lambda _: next(steps) == step and os.kill(os.getpid(), signal.SIGKILL))
        return db

    sqlite3.connect = watched
    Project(folder)
