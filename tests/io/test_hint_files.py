import pytest

from whichnode import InputError
from whichnode.io.descriptions import read_descriptions
from whichnode.io.hints import read_hint_sheet

IDS, CLASSES = ["n1", "n2", "n3"], ["shop", "bot", "fan"]
RANKED = {"n1": ["shop", "bot"], "n2": ["bot"]}
CHANCES = {"n1": {"shop": 0.75, "bot": 0.25}, "n2": {"shop": 0, "bot": 1}}


@pytest.fixture
def read(tmp_path):
    def read(text, **options):
        (tmp_path / "hints.csv").write_text(text, "utf-8")
        guesses = read_hint_sheet(tmp_path / "hints.csv", IDS, **{"classes": CLASSES} | options).guesses
        return guesses if isinstance(guesses, dict) else guesses.to_dict("index")

    return read


@pytest.mark.parametrize(
    "text",
    [
        "id,label,second,third\nn1,shop,bot,\nn2,bot,,\nn3,,,\n",
        "My guesses\n\nID;Guess 2;Guess 1\nn1; BOT;Shop\nn2;;bot\nn3;;?\n",
        "node,prediction,confidence\nn1,shop|bot,0.9\nn2,bot,0.1\nn3,NA,\nn2,bot,0.1\n",
        'id,label\nn1,"[""shop"", ""bot""]"\nn2,bot\n',
        "n1,shop|bot\nn2,bot\n",
    ],
)
def test_ranked_lists(read, text):
    assert read(text) == RANKED


@pytest.mark.parametrize(
    "text",
    [
        "id,shop,bot\nn1,0.75,0.25\nn2,0,1\nn3,,\n",
        "id;Shop;Bot\nn1;0,75;0,25\nn2;;1\n",
        ",id,prob_shop,prob_bot\n0,n1,75%,25%\n1,n2,0%,100%\n",
        "account,shop,bot\nn1,75,25\nn2,0,100\n",
        "id,label,confidence,source,p(shop),p(bot)\nn1,shop,.75,model,.75,.25\nn2,bot,1,human,0,1\nn3,bot,1,human,0,1\n",
    ],
)
def test_probabilities(read, text):
    assert read(text, answered=["n3"]) == CHANCES
    assert [*map(str.lower, read(text, classes=[])["n1"])] == ["shop", "bot"]


def test_numbers_that_are_no_probabilities_draw_a_notice(tmp_path):
    for last, notices in ("0.5", 0), ("0.2", 1), ("-3", 1):
        (tmp_path / "hints.csv").write_text(f"id,shop,bot\nn1,1,0\nn2,0.5,{last}\n")
        sheet = read_hint_sheet(tmp_path / "hints.csv", IDS, classes=CLASSES)
        assert sum("line 3: these are no probabilities" in each for each in sheet.notices) == notices


def test_tags_amounts_and_named_columns(read):
    assert read("id,tags\nn1,Shop|bot\nn2,none\nn3,\n", tags=True) == {"n1": ["bot", "shop"], "n2": []}
    assert read("id,shop,bot\nn1,x,\n", tags=True) == {"n1": {"shop": 1, "bot": 0}}
    assert read("id;label\nn1;1.234,5\nn2;\n", regression=True) == {"n1": 1234.5}
    assert read("id,label,b,a\nn1,fan,bot,shop\nn2,fan,,bot\n", label_columns=["a", "b"]) == RANKED


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("id,label\nn1,shop\nN9,bot\n", "line 3: there is no node 'N9'"),
        ("id,label\nn1,shop\n,bot\n", "line 3: the hint has no id"),
        ("id,label\nn1,shop\nn1,bot\n", "line 3: node 'n1' has another hint on line 2"),
        ("id,shop,bot\nn1,0.5,0.5\nn2,much,1\n", "line 3: the number under 'shop' 'much'"),
        ("id,p(shop),p(Shop)\nn1,0.5,0.5\n", "two columns for one class"),
        ("id,title,text\nn1,A,B\n", "no label column"),
        ("id,label\nn1,\n", "holds no hints"),
        ("id,label\n", "holds no hints"),
    ],
)
def test_mistakes(read, text, message):
    with pytest.raises(InputError, match=message):
        read(text)


@pytest.mark.parametrize("header", ["", "class,description\n", "Kind,What it is\n"])
def test_descriptions(tmp_path, header):
    (tmp_path / "classes.csv").write_text(f'{header}Shop,"Sells, or rents"\nbot,A program\n')
    assert read_descriptions(tmp_path / "classes.csv", CLASSES) == {
        "shop": "Sells, or rents",
        "bot": "A program",
    }
