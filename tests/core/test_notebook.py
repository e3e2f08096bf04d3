from crowdspan import Annotation, Corpus, Item, Span, evaluate


def test_spans_are_drawn_and_text_stays_text():
    item = Item("<i>", "<b>好吃</b>", [Annotation("<u>", [Span(3, 5, "<POS>", 0.5)])])
    html = item._repr_html_()
    assert "&lt;b&gt;<mark" in html
    assert ">好吃<sub> &lt;POS&gt; 0.50</sub></mark>&lt;/b&gt;" in html
    assert not any(tag in html for tag in ("<i>", "<b>", "<u>", "<POS>"))


def test_a_large_corpus_shows_its_first_items():
    html = Corpus(Item(str(number), "text") for number in range(25))._repr_html_()
    assert html.count("<tr>") == 20
    assert "5 more items" in html


def test_an_evaluation_draws_its_scores():
    gold = [Item("1", "好吃太贵", [Annotation("g", [Span(0, 2, "<POS>"), Span(2, 4, "NEG")], "expert")])]
    found = [Item("1", "好吃太贵", [Annotation("m", [Span(0, 2, "<POS>")], "model")])]
    html = evaluate(found, gold, by=["label"])._repr_html_()
    assert "<th>exact</th><td>100.0</td><td>50.0</td><td>66.7</td>" in html
    assert "<th>exact, label: NEG</th><td></td><td>0.0</td>" in html
    assert "label: &lt;POS&gt;" in html
