"""The switch to finding a class, and the overview of a search."""

from playwright.sync_api import expect

from tests.web.browser.visitor import PHONE


def test_the_switch_deals_likely_members_until_it_is_put_back(make_project, serve, visit):
    project = make_project(known=12)
    ann = visit(serve(project))
    ann.read()
    ann.page.get_by_label("Goal").select_option(label="Find bot")
    expect(ann.find(".reasons")).to_contain_text("search for 'bot'")
    found = [ann.answer("2") for _ in range(3)]
    ann.saved()
    assert all(int(node[1:]) % 3 == 1 for node in found)
    assert {(each.label, each.reason) for each in project.answers(found)} == {("bot", "find")}

    ann.page.reload()
    expect(ann.find(".reasons")).to_contain_text("search for 'bot'")
    ann.page.get_by_label("Goal").select_option(label="Label everything")
    expect(ann.find(".reasons")).not_to_contain_text("search for")
    node = ann.answer("1")
    ann.saved()
    assert project.answers([node])[0].reason == "strategy"


def test_the_overview_shows_the_search_and_draws_a_blind_audit_by_score(make_project, serve, visit):
    project = make_project(known=12)
    for draw, n in (project.ask, 10), (project.audit, 25):
        project.tell({node: ["shop", "bot", "news"][int(node[1:]) % 3] for node in draw(n, find="bot")})
    ann = visit(serve(project), device=PHONE)
    ann.go("Overview")
    expect(ann.find(".curve")).to_have_attribute(
        "aria-label", f"{project.class_counts()['bot'] - 4} members in 35 reviews"
    )
    expect(ann.find("#census tbody tr")).to_have_count(3)
    ann.page.get_by_label("Wanted recall").select_option("99%")
    expect(ann.find("#finding")).to_contain_text("99% recall is not reached")
    assert ann.fits()

    ann.button("Audit 20 nodes by score").tap()
    expect(ann.card.locator(".badge")).to_contain_text("Audit")
    assert project.audits()[-1].sought == "bot" and ann.node in project.audits()[-1].nodes
    expect(ann.find("#card .chip, #desk .suggested")).to_have_count(0)
    expect(ann.find("#card")).not_to_contain_text("bot")
