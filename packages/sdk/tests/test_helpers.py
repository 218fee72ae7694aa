import re
from datetime import UTC, datetime
from decimal import Decimal

import pytest
from hypothesis import given
from hypothesis import strategies as st
from pydantic import TypeAdapter

from pegboard import (
    Amount,
    InvalidArguments,
    NotFound,
    OutcomeUnknown,
    Page,
    best_match,
    find_zone,
    from_base_units,
    html_to_text,
    instants,
    only_match,
    page_text,
    parse_coordinates,
    parse_moment,
    send_thread,
    split_message,
    text_encoding,
    thinned,
    time_range,
    utf16_length,
    with_scheme,
)

PIECES = ["word ", "x" * 30, "\n", "\n\n", "👩‍🚀", "é", "東京"]


@given(st.lists(st.sampled_from(PIECES), min_size=1, max_size=25).map("".join).filter(str.strip))
def test_split_parts_fit_and_lose_nothing(text):
    parts = split_message(text, 60, utf16_length)
    assert all(part.strip() and utf16_length(part) <= 60 for part in parts)
    assert "".join("".join(parts).split()) == "".join(text.split())
    assert sum(part.count("👩‍🚀") for part in parts) == text.count("👩‍🚀")


@given(
    st.lists(
        st.sampled_from(["some prose\n", "x" * 70, "\n```py\na = 1\nb = 2\n```\n"]), max_size=9
    )
)
def test_each_part_closes_its_own_code_blocks(pieces):
    text = "start\n" + "".join(pieces)
    parts = split_message(text, 80)
    assert all(len(part) <= 80 and part.count("```") % 2 == 0 for part in parts)
    assert re.sub(r"```(py)?|\s", "", "\n".join(parts)) == re.sub(r"```(py)?|\s", "", text)


def test_a_huge_message_is_refused_before_any_is_sent():
    with pytest.raises(InvalidArguments, match="over 30 messages"):
        split_message("word " * 1_000_000, 280)


def test_a_failed_thread_says_what_was_sent(run):
    async def send(part, sent):
        if len(sent) == 2:
            raise OutcomeUnknown("no answer.")
        return f"id-{part}"

    with pytest.raises(OutcomeUnknown) as caught:
        run(send_thread(["a", "b", "c"], send, str))
    assert re.match(r"Parts 1 to 2 were sent.*Part 3 of 3.*reply to id-b", caught.value.message)


def test_a_read_picks_and_a_write_does_not():
    rooms = [("general-old", "1"), ("Général", "2"), ("general", "3")]
    choice = best_match("#general", rooms, lambda room: room, what="room")
    assert (choice.best, choice.rivals) == (rooms[1], [rooms[2]])
    assert only_match("3", rooms, lambda room: room, what="room") == rooms[2]
    with pytest.raises(InvalidArguments, match="more than one room"):
        only_match("general", rooms, lambda room: room, what="room")
    with pytest.raises(NotFound, match="Did you mean general"):
        only_match("genera", rooms, lambda room: room, what="room")


@pytest.mark.parametrize("text", ["4 Jan 2027", "January 4th, 2027", "2027/01/04", "2027-01-04"])
def test_a_day_as_people_write_it(text):
    assert parse_moment(text) == datetime(2027, 1, 4, tzinfo=UTC)


@pytest.mark.parametrize("text", ["01/04/2027", "04.01.27", "31 Feb 2027"])
def test_an_ambiguous_or_impossible_day_is_refused(text):
    with pytest.raises(InvalidArguments):
        parse_moment(text)


def test_html_to_text():
    page = """<style>x</style><p>2 &lt; 3<br>see <a href="https://a.example">this</a></p>
        <ul><li>one<li>two</ul><pre>if x:\n  y</pre>"""
    assert html_to_text(page) == "2 < 3\nsee this (https://a.example)\n\n- one\n- two\n\nif x:\n  y"
    assert html_to_text('<meta charset="windows-1251"><p>Привет'.encode("cp1251")) == "Привет"


@pytest.mark.parametrize(
    ("html", "text"),
    [
        ("5 × 10<sup>24</sup> kg", "5 × 10^24 kg"),
        ('10<sup class="x">−3</sup>', "10^−3"),
        ("the 1<sup>st</sup> of May<sup>[2]</sup>", "the 1st of May[2]"),
        ("<del>$100</del> <s></s>$80", "~~$100~~ $80"),
    ],
)
def test_markup_that_changes_a_figure_still_shows(html, text):
    assert html_to_text(html) == text


def test_a_page_from_a_service_leads_on_until_its_total():
    assert Page.at(2, ["c", "d"], 5).next_cursor == "4"
    assert Page.at(4, ["e"], 5).next_cursor is None
    assert Page.at(4, [], 9).next_cursor is None  # a total can overstate what the service gives


def test_a_thinned_series_keeps_both_ends():
    assert thinned(range(101), 5) == [0, 25, 50, 75, 100]
    assert thinned([1, 2], 5) == [1, 2]


@pytest.mark.parametrize(
    ("text", "encoding"),
    [
        ("Price £5", "cp1252"),
        ("Привет, как дела", "cp1251"),
        ("名前,住所\n山田太郎,東京都千代田区", "cp932"),
        ("姓名,地址\n张伟,北京市朝阳区", "gbk"),
        ("姓名,地址\n陳志明,台北市信義區", "cp950"),
        ("이름,주소\n김민수,서울특별시 강남구", "cp949"),
        ("Όνομα;Πόλη\nΓιώργος;Αθήνα", "cp1253"),
        ("é", "utf-16"),
        ("\x1b[1mé", "utf-8"),
    ],
)
def test_text_encoding(text, encoding):
    data = text.encode(encoding)
    assert data.decode(text_encoding(data)) == text


def test_skipped_and_repeated_times():
    berlin = find_zone("berlin")
    assert instants(datetime.fromisoformat("2027-03-28T02:30"), berlin) == []
    both = instants(datetime.fromisoformat("2027-10-31T02:30"), berlin)
    assert [moment.astimezone(UTC).hour for moment in both] == [0, 1]
    with pytest.raises(InvalidArguments, match="IANA"):
        find_zone("CEST")


def test_time_ranges():
    first, last = time_range("2026-05-04", "2026-05-04", find_zone("Tokyo"))
    assert (first.isoformat(), (last - first).days) == ("2026-05-04T00:00:00+09:00", 1)
    assert (parse_moment("now") - parse_moment("2 weeks ago")).days in (13, 14)
    for wrong in ("soon", "01/02/2026", "999999y"):
        with pytest.raises(InvalidArguments, match="is not a time"):
            parse_moment(wrong)


def test_amounts_are_exact_and_plain():
    wei = 123456789012345678901234567890123456789
    assert from_base_units(wei, 18) == Decimal("123456789012345678901.234567890123456789")
    amounts = [Decimal("1E-12"), Decimal("1.50"), Decimal("1E+3")]
    assert TypeAdapter(list[Amount]).dump_json(amounts) == b'["0.000000000001","1.5","1000"]'


def test_paging():
    assert Page.of("abc", 2, None) == Page(items=["a", "b"], next_cursor="2", total=3)
    assert Page.of("abc", 2, "2").next_cursor is None
    assert page_text("one two three", None, 9) == ("one two ", "8")
    with pytest.raises(InvalidArguments):
        Page.of("abc", 2, "-1")


def test_coordinates():
    assert parse_coordinates("48.85, 2.35") == (48.85, 2.35)
    assert parse_coordinates("33.9°S 70.6°W") == (-33.9, -70.6)
    assert parse_coordinates("Portland, Maine") is None


def test_an_address_without_a_scheme_is_https():
    assert with_scheme(" a.example/x ") == "https://a.example/x"
    assert with_scheme("a.example/http://b.example") == "https://a.example/http://b.example"
    assert with_scheme("http://a.example") == "http://a.example"
