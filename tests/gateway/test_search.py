import pytest

from pytest_claw.gateway.search import matches, rank, snippet

RECORD = {
    "title": "Travel Policy",
    "notes": ["差旅报销的政策 Q3预算"],
    "amount": 410.5,
    "paid": True,
}


@pytest.mark.parametrize(
    "query", ["", "policy TRAVEL", '"travel policy"', "410.5", "报销政策", "差", "ｑ３预算"]
)
def test_queries_that_match(query):
    assert matches(query, RECORD)


@pytest.mark.parametrize(
    "query", ["travel fee", '"policy travel"', "title", "true", "报销流程", "策差"]
)
def test_queries_that_do_not(query):
    assert not matches(query, RECORD)


def test_ranking_prefers_titles_and_rare_words():
    documents = [
        ("Office news", "The office has a new policy. The office is open."),
        ("Refund policies", "How to get money back."),
        ("Menu", "Soup."),
        ("退款政策", "七天内可以退款。"),
        ("Shipping", "Ask the office about a refund."),
    ]
    assert rank("what is the refund policy", documents) == [1, 4, 0]
    assert rank("如何退款", documents) == [3]
    assert rank("the", documents) == rank("refund", []) == []


def test_a_snippet_starts_at_the_best_sentence():
    text = "We sell soup. Refunds take ten days. We close at six."
    assert snippet(text, "refund", 22) == "…Refunds take ten days.…"
    assert snippet(text, length=7) == "We sell…"
