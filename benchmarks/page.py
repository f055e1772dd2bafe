"""The page: key press to paint on ogbn-arxiv, and 20 clients giving 2,000 answers."""

import argparse
import shutil
import time
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from tempfile import TemporaryDirectory

import httpx
import numpy as np
import psutil
from playwright.sync_api import sync_playwright

from benchmarks.data import load
from benchmarks.publish import publish, table
from tests.web.serving import Server
from whichnode import Graph, Project

# From the key's own time stamp until a task that is queued from the first frame with another node in it.
STOPWATCH = """
window.paints = [];
const shown = () => document.querySelector("article.node")?.dataset.node;
addEventListener("keydown", (event) => {
  if (event.key !== "Enter" || !shown()) return;
  const before = shown();
  const stop = () => paints.push(performance.now() - event.timeStamp);
  const look = () => requestAnimationFrame(() =>
    shown() && shown() !== before ? setTimeout(stop) : look());
  look();
}, true);
localStorage.setItem("whichnode name", "benchmark");
"""


def spread(milliseconds):
    return "{:.0f} | {:.0f} | {:.0f}".format(*np.percentile(milliseconds, [50, 95, 100]))


def paint(folder, answers, pause):
    """ogbn-arxiv with 128 generated feature columns and 400 labels in hand. Each answer is typed in."""
    data, rng = load("ogbn_arxiv"), np.random.default_rng(0)
    features = rng.standard_normal((data.n_classes, 128), np.float32)[data.truth]
    features += 5 * rng.standard_normal(features.shape, np.float32)
    titles = [
        f"Paper {number}, whose generated title is as long as a real one" for number in range(len(features))
    ]
    graph = Graph(data.graph.adjacency, features, columns={"title": titles})
    classes = [f"class {number:02}" for number in range(data.n_classes)]
    known = {node: classes[data.truth[node]] for node in rng.choice(data.pool, 400, replace=False)}
    Project.create(folder, graph, classes=classes, labels=known).close()
    chromium = shutil.which("chromium-headless-shell") or shutil.which("chromium")
    with Server("serve", folder) as server, sync_playwright() as playwright:
        page = playwright.chromium.launch(executable_path=chromium).new_page()
        page.add_init_script(STOPWATCH)
        page.goto(server.address)
        for _ in range(answers):
            node = int(page.locator("article.node").get_attribute("data-node"))
            time.sleep(pause)
            page.locator("#card:not(.unseen)").wait_for()
            page.keyboard.type(f"c {data.truth[node]:02}\n")
        page.get_by_text("✓ Saved").wait_for()
        page.locator("article.node").wait_for()
        time.sleep(0.5)
        paints = page.evaluate("paints")
        assert len(paints) == answers
        print("| Milliseconds | Median | 95th percentile | Longest |\n|---|---|---|---|")
        print(f"| Key press to paint, {answers} answers {pause} s apart | {spread(paints)} |")
        with client_of(server) as client:
            hub = int(graph.degrees.argmax())
            for path in [
                f"card?node={hub}",
                "search?q=paper 1234",
                "status",
                "review",
                "map",
                "predictions.csv",
            ]:
                print(f"| `GET /api/{path}` | {spread([timed(client.get, path)[1] for _ in range(5)])} |")


def client_of(server):
    address, headers = f"http://127.0.0.1:{server.port}/api/", {"Authorization": f"Bearer {server.token}"}
    return httpx.Client(base_url=address, headers=headers, timeout=300, trust_env=False)


def timed(send, path, **options):
    start = time.perf_counter()
    return send(path, **options).raise_for_status(), 1000 * (time.perf_counter() - start)


def crowd(folder, clients, answers):
    """Each client takes a hand and answers it, without a pause, on LastFM Asia."""
    data = load("lastfm_asia")
    Project.create(folder, data.graph).close()

    def work(who):
        given, waits = [], {"hand": [], "answer": []}
        with client_of(server) as client:

            def post(path, **body):
                response, wait = timed(client.post, path, json={"who": who} | body)
                waits[path].append(wait)
                return response.json()

            while (left := answers // clients - len(given)) > 0:
                for card in post("hand")["cards"][:left]:
                    label = str(data.truth[int(card["node"])])
                    post("answer", node=card["node"], label=label)
                    given.append((card["node"], label, who))
        return given, waits

    with Server("serve", folder) as server, ThreadPoolExecutor(clients) as pool:
        start = time.perf_counter()
        results = list(pool.map(work, [f"client {number}" for number in range(clients)]))
        seconds, used = time.perf_counter() - start, sum(psutil.Process(server.process.pid).cpu_times()[:2])
    given = [answer for each, _ in results for answer in each]
    with Project(folder) as project:  # read after the server was killed
        lost = set(given) - {(answer.node, answer.label, answer.who) for answer in project.answers()}
    repeated = sum(count > 1 for count in Counter(node for node, _, _ in given).values())
    lines = [
        [f"`POST /api/{path}`", spread([wait for _, waits in results for wait in waits[path]])]
        for path in ("answer", "hand")
    ]
    remark = (
        f"{clients} clients gave {len(given):,} answers in {seconds:.0f} s, with {used:.0f} s of the "
        f"server's CPU time. Lost: {len(lost)}. Given out twice: {repeated}."
    )
    header = ["Milliseconds", "Median", "95th percentile", "Longest"]
    publish("page.md", {"crowd": f"{table(header, lines)}\n\n{remark}"})
    if lost or repeated:
        raise SystemExit(1)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--only", choices=["paint", "crowd"])
    parser.add_argument("--presses", type=int, default=200)
    parser.add_argument("--pause", type=float, default=0.3, help="seconds of reading before each answer")
    parser.add_argument("--clients", type=int, default=20)
    parser.add_argument("--answers", type=int, default=2000)
    options = parser.parse_args()
    with TemporaryDirectory() as scratch:
        if options.only != "crowd":
            paint(Path(scratch) / "arxiv", options.presses, options.pause)
        if options.only != "paint":
            crowd(Path(scratch) / "lastfm", options.clients, options.answers)
