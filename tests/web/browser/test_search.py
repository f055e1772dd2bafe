from playwright.sync_api import expect


def test_a_node_is_found_by_its_id_or_its_text_and_answered(make_project, serve, visit):
    project = make_project()
    ann = visit(serve(project))
    ann.go("Search")
    ann.type(*"TITLE")
    expect(ann.find("#found")).to_have_text("The first 50 of 120 nodes")
    ann.type(*" zebra")
    expect(ann.find("#found")).to_contain_text("No node")
    ann.find("#query").fill("n11")
    ann.page.keyboard.press("Enter")
    expect(ann.card).to_have_attribute("data-node", "n11")
    ann.answer("2")
    expect(ann.find("#results li")).to_have_count(11)
    expect(ann.find("#results li").first).to_contain_text("n11bot")
    assert project.labels() == {"n11": "bot"}
