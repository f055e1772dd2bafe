"""Finding a class from the command line."""

import json
from pathlib import Path


def answer(run, truth, command):
    nodes = run(command).ids
    Path("answers.csv").write_text("id,label\n" + "".join(f"{node},{truth[node]}\n" for node in nodes))
    run("tell shop answers.csv")
    return nodes


def test_a_search_from_the_first_question_to_the_ranked_list(run, shop):
    run("classes shop --add garden")
    assert "no 'garden' is known yet" in run("status shop --find garden").out
    answer(run, shop, "ask shop -n 30 --find garden")
    found = answer(run, shop, "ask shop -n 20 --find garden")
    assert sum(shop[node] == "garden" for node in found) >= 15
    assert "`whichnode audit --find` draws some" in run("status shop").out
    assert "takes 5 audit answers" in run("predict shop --rank garden --precision 0.8", fails=True).err

    answer(run, shop, "audit shop -n 40 --find garden")
    shown, facts = run("status shop --recall 0.95").out, json.loads(run("status shop --json").out)
    assert "members left" in shown and "in 90 reviews" in shown and "95% recall is not reached" in shown
    assert facts["by_class"].keys() == facts["classes"].keys() and list(facts["finding"]) == ["garden"]

    ranked, cut = run("predict shop --rank garden").ids, run("predict shop --rank garden --precision 0.8")
    assert [*run("predict shop --rank Garden --top 1").rows[0]][-2:] == ["source", "p(garden)"]
    assert len(ranked) == len(shop) - 90 and run("predict shop --rank garden --top 7").ids == ranked[:7]
    assert cut.ids == ranked[: len(cut.ids)] and f"Of the first {len(cut.ids)} nodes" in cut.err


def test_what_cannot_be_found_gets_one_message(run, shop):
    for command in "ask shop --find", "audit shop --find", "status shop --find", "predict shop --rank":
        assert run(f"{command} frud", fails=True).err.startswith("Error: There is no class 'frud'.")
    assert "--rank" in run("predict shop --top 3", fails=True).err
    run("init prices --nodes nodes.csv --task regression")
    assert "in regression the answers are numbers" in run("ask prices --find fraud", fails=True).err
