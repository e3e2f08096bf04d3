from crowdspan import Annotation, Corpus, Item, Span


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
