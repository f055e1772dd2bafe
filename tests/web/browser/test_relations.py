from playwright.sync_api import expect

from tests.graph.test_surroundings import bank


def test_a_card_groups_its_edges_by_relation_and_an_audit_card_hides_their_labels(make_project, serve, visit):
    project = make_project(bank())
    project.tell({"b": "bot"})
    ann = visit(serve(project) + "#node/a")
    groups = ann.find(".relations section")
    expect(groups.locator("h3 bdi")).to_have_text(
        ["paid (out)", "paid (in)", "knows (both ways)", "used by (device)"]
    )
    expect(groups.first).to_contain_text("amount 1,235.50 in all")
    expect(groups.last.locator("li").first).to_contain_text("Phone X1bot×1")
    project.audit(2)
    ann.page.reload()
    expect(groups).to_have_count(4)
    expect(groups.locator(".chip")).to_have_count(0)
