from contextlib import suppress
from datetime import UTC, date, datetime
from zoneinfo import ZoneInfo

import pytest
from babel.dates import format_date, format_time
from babel.numbers import format_compact_decimal
from hypothesis import given
from hypothesis import strategies as st

from siterecon.extraction.cldr import LANGUAGES
from siterecon.extraction.dates import parse_date, parse_datetime
from siterecon.extraction.numbers import COMMA, POINT, parse_number
from siterecon.extraction.values import DoesNotFit, Setting

NUMBERS = {
    "42": 42, "1,234.5": 1234.5, "1.234,5 €": 1234.5, "1 234,56": 1234.56, "CHF 1’234.50": 1234.5, "1 234": 1234,
    "1,234,567": 1234567, "1.234.567": 1234567, "1,23,456": 123456, "0.125": 0.125, "0,125": 0.125, "19,99": 19.99,
    "1234.567": 1234.567, ".5": 0.5, "$.99": 0.99, "Rs.500": 500, "12,- €": 12, "12%": 12, "1.5e3": 1500,
    "¥1,234": 1234, "￥１，２３４．５０": 1234.5, "3.2万": 32000, "1.234万": 12340, "1.1亿元": 110000000,
    "2千万": 20000000,
    "1.2万亿": 1200000000000, "5千克": 5, "评论(12)": 12, "(12)": 12, "1.2k": 1200, "5 kg": 5, "2,5 Mio. €": 2500000,
    "$5M": 5000000, "3 million": 3000000, "80 m²": 80, "-5": -5, "−5.5": -5.5, "-¥5": -5, "¥-5": -5, "涨跌:-0.5": -0.5,
    "零下5度": -5, "+3": 3, "共 1,234 条": 1234, "5 EUR": 5,
    "$17⁴⁹": 17.49, "1.299⁹⁹ €": 1299.99, "조회수 4.1만회": 41000, "3천만 원": 30000000, "1,5 jt penonton": 1500000,
    "2,4 bi de visualizações": 2400000000, "1.2 ล้านครั้ง": 1200000, "3 тыс. руб.": 3000, "2 lakh crore": 2 * 10**12,
    "١٢٣": 123, "500 ml": 500, "5 t": 5, "12 min": 12, "3 mm": 3, "$2mn": 2000000, "7 miles": 7, "2 billion": 2 * 10**9,
}  # fmt: skip
DATES = [
    "2024-01-13", "2024/1/13", "2024.01.13", "2024年1月13日", "发布时间：2024年01月13日 15:04 来源：本站",
    "２０２４年１月１３日",
    "二〇二四年一月十三日", "2024년 1월 13일", "20240113", "13.01.2024", "13/1/2024", "01/13/2024", "Jan. 13, 2024",
    "January 13th, 2024", "13 janvier 2024", "13. Januar 2024", "13 de enero de 2024", "13-Jan-2024",
    "Sat, 13 Jan 2024 23:00:00 GMT", "2024-01-13T23:30:00-08:00",
]  # fmt: skip


@pytest.mark.parametrize(("text", "number"), NUMBERS.items())
def test_numbers(text, number):
    assert repr(parse_number(text)) == repr(number)


@pytest.mark.parametrize(
    "text",
    ["1,234", "1.234 €", "$1,234", "10-20", "10万+", "3万5", "3万五", "100多", "<5", "5M", "3.2w", "面议",
     "1.2.3", "1,23,4",
     "($12.50)", "SKU-5", "5-", "10²", "1½", "1234567890123456789", "1e99", "4.5 out of 5", "12 34",
     "10¹²", "$4.50¹²", "5 mi", "100兆", "제2조", "1,2 N lượt xem", "1.234.56"],
)  # fmt: skip
def test_a_doubtful_number_is_not_guessed(text):
    with pytest.raises(DoesNotFit):
        parse_number(text)


def test_the_format_settles_a_number_and_is_held_to():
    assert [parse_number("1,234", POINT), parse_number("1,234", COMMA)] == [1234, 1.234]
    for text, format in [("19,99", POINT), ("1,234.5", COMMA), ("19.99", COMMA)]:
        with pytest.raises(DoesNotFit, match="not written like"):
            parse_number(text, format)


@pytest.mark.parametrize("text", DATES)
def test_dates(text):
    assert parse_date(text) == "2024-01-13"


@pytest.mark.parametrize(
    ("text", "format"),
    [("02/01/2024", "dmy"), ("01/02/2024", "mdy"), ("2/1/24", "%d/%m/%y"), ("1704153600", "unix"),
     ("1704153600000", "unix"), ("2024-01-02", "dmy")],
)  # fmt: skip
def test_the_format_settles_a_date(text, format):
    assert parse_date(text, format) == "2024-01-02"


@pytest.mark.parametrize(
    "text",
    ["01/02/2024", "1.2.2024", "13/01/24", "3天前", "1月2日", "2024年1月", "2024-02-30", "2024-01-02 至 2024-01-05",
     "2-5 January 2024", "2024年1月2日至5日", "2 jui 2024"],
)  # fmt: skip
def test_a_doubtful_date_is_not_guessed(text):
    with pytest.raises(DoesNotFit):
        parse_date(text)


@pytest.mark.parametrize(
    ("text", "time"),
    [("2024-01-02T15:04:05.123+08:00", "15:04:05+08:00"), ("2024-01-02T15:04Z", "15:04:00+00:00"),
     ("2024-01-02T15:04-0500", "15:04:00-05:00"), ("2024年1月2日 下午3:04", "15:04:00"),
     ("2024年1月2日15时04分", "15:04:00"), ("Jan 2, 2024 12:04 AM", "00:04:00"), ("2 janvier 2024 à 15h04", "15:04:00"),
     ("Tue, 02 Jan 2024 15:04:05 +0800", "15:04:05+08:00"), ("3:04 p.m., January 2, 2024", "15:04:00")],
)  # fmt: skip
def test_times(text, time):
    assert parse_datetime(text) == f"2024-01-02T{time}"


@pytest.mark.parametrize("time", ["", "04:20 em Lisboa", "25:00", "15:04 CST", "09:00-11:00", "09:00 - 11:00"])
def test_a_doubtful_time_is_not_guessed(time):
    with pytest.raises(DoesNotFit):
        parse_datetime(f"2024-01-02 {time}")


@given(st.integers(-(10**13), 10**13))
def test_a_price_reads_the_same_in_both_formats(cents):
    text = f"{cents / 100:,.2f}"
    assert parse_number(text) == parse_number(text.translate(str.maketrans(",.", ".,"))) == cents / 100


@given(st.dates(date(1000, 1, 1), date(2399, 1, 1)))
def test_any_day_is_read_back(day):
    assert parse_date(f"{day.year}年{day.month}月{day.day}日") == parse_date(f"{day:%d %B %Y}") == day.isoformat()


@given(
    st.lists(st.sampled_from([*"019.,-+:/ e万十年月日٣²T", "2024", "2024-01-02 ", "12:30", "99", "Jan"])).map("".join)
)
def test_any_text_gives_a_value_or_a_reason(text):
    for parse, kinds in ((parse_number, int | float), (parse_date, str), (parse_datetime, str)):
        with suppress(DoesNotFit):
            assert isinstance(parse(text), kinds)


FETCH = Setting(fetched_at=datetime(2024, 3, 15, 20, 30, tzinfo=UTC))  # 04:30 on the 16th in Beijing


def value_or_none(parse, *arguments):
    with suppress(DoesNotFit):
        return parse(*arguments)


@pytest.mark.parametrize("locale", LANGUAGES.split())
def test_what_a_browser_writes_is_read_rightly_or_not_at_all(locale):
    for language in ("", locale.partition("_")[0]):
        for number in (2500, 41_000, 2_300_000, 7_000_000_000):
            for length in ("short", "long"):
                text = format_compact_decimal(number, format_type=length, locale=locale, fraction_digits=2)
                if language not in ("da", "fi", "az") and text.endswith(("\xa0t", "\xa0t.", " min", "L")):
                    continue  # tonnes, minutes and litres to everyone else
                assert value_or_none(parse_number, text, None, language) in (number, None), text
        setting = Setting(language)
        for hour in range(24):
            moment = datetime(2024, hour % 12 + 1, 15, hour, 20)
            day = format_date(moment, "long", locale)
            assert value_or_none(parse_date, day, None, setting) in (moment.date().isoformat(), None), day
            for pattern in ("h:mm a", "a h:mm", "h:mm B"):
                text = f"{moment:%Y-%m-%d} {format_time(moment, pattern, locale=locale)}"
                assert value_or_none(parse_datetime, text, None, setting) in (moment.isoformat(), None), text


@pytest.mark.parametrize(
    ("text", "language", "number"),
    [("5 mi", "pt", 5 * 10**6), ("2 Billionen", "de", 2 * 10**12), ("3 mil", "es", 3000)],
)
def test_the_pages_language_settles_a_multiple(text, language, number):
    assert parse_number(text, None, language) == number


@pytest.mark.parametrize(
    "text",
    ["2024-03-15 04:20 (PM)", "2024-03-15 04:20, 下午", "下午 2024-03-15 4:20",
     "2024/3/15 04:20:00 下午", "2024. 3. 15. 오후 4:20", "2024年3月15日 午後4時20分", "15/03/2024 4:20 CH",
     "15 de marzo de 2024, 4:20 p. m.", "15 марта 2024 г., 4:20 дня", "15 มี.ค. 2567 16:20 น.",
     "Sa 15.03.2024 16:20 Uhr"],
)  # fmt: skip
def test_an_afternoon_in_other_words(text):
    assert parse_datetime(text) == "2024-03-15T16:20:00"


def test_years_of_other_calendars():
    assert parse_date("วันที่ 29/02/2567") == parse_date("29/02/2567", None, Setting("th")) == "2024-02-29"
    for text in ("15/03/2567", "۱۴۰۳/۰۱/۱۵"):
        with pytest.raises(DoesNotFit, match="another calendar"):
            parse_date(text)


@pytest.mark.parametrize(
    ("text", "day"),
    [("3天前", 13), ("发布于 三天前", 13), ("昨天 15:04", 15), ("前天", 14), ("刚刚", 16), ("5小时前", 15),
     ("3일 전", 13),
     ("Posted 3 days ago by Li", 12), ("an hour ago", 15), ("vor 2 Tagen", 13), ("hace 1 día", 14)],
)  # fmt: skip
def test_a_day_is_counted_from_the_fetch_on_the_sites_clock(text, day):
    assert parse_date(text, None, FETCH) == f"2024-03-{day}"


def test_a_named_day_needs_the_sites_time_zone():
    with pytest.raises(DoesNotFit, match="timezone"):
        parse_date("Yesterday", None, FETCH)
    in_sydney = Setting("en", FETCH.fetched_at, ZoneInfo("Australia/Sydney"))
    assert parse_date("Yesterday", None, in_sydney) == "2024-03-15"


def test_a_time_is_counted_from_the_fetch():
    assert parse_datetime("半小时前", None, FETCH) == "2024-03-16T04:00:00+08:00"
    assert parse_datetime("5 mins ago", None, FETCH) == "2024-03-15T20:25:00+00:00"
    assert parse_datetime("昨天 下午3:04", None, FETCH) == "2024-03-15T15:04:00"
    in_sydney = Setting("en", FETCH.fetched_at, ZoneInfo("Australia/Sydney"))
    assert parse_datetime("Today at 3:04 AM", None, in_sydney) == "2024-03-16T03:04:00"


@pytest.mark.parametrize(
    "text",
    [
        "2个月前",
        "1 year ago",
        "2-3 days ago",
        "30+ days ago",
        "1月3日前",
        "今日头条",
        "USA Today",
        "3 days",
        "一百二十天前",
    ],
)
def test_a_vague_distance_is_not_guessed(text):
    with pytest.raises(DoesNotFit):
        parse_date(text, None, FETCH)


@pytest.mark.parametrize("text", ["-CHF 12.50", "Balance: -SEK12,50", "-Rp12,5", "-kr. 12,50", "\u201112.5"])
def test_a_minus_sign_is_never_dropped(text):
    assert parse_number(text) == -12.5


def test_only_a_real_currency_passes_a_minus_sign_on():
    texts = ["- CHF 12", "-RMB12", "-S/ 12", "Shoes -EU 12", "GT-R 12"]
    assert [parse_number(text) for text in texts] == [-12, -12, -12, 12, 12]


@pytest.mark.parametrize("text", ["Balance - CHF 12", "Balance - $12", "-BTC 12"])
def test_a_dash_that_may_be_a_minus_sign_is_not_guessed(text):
    with pytest.raises(DoesNotFit, match="may or may not be negative"):
        parse_number(text)


def test_hyphens_that_do_not_break_a_line():
    assert parse_date("2024\u201101\u201113") == "2024-01-13"


@given(st.floats(-180, 180).filter(lambda degrees: abs(degrees) > 1e-9))
def test_any_coordinate_that_a_program_prints_is_read_back(degrees):
    assert parse_number(repr(degrees), POINT) == degrees


def test_digits_that_a_double_would_lose_are_a_misfit():
    with pytest.raises(DoesNotFit, match="digits"):
        parse_number("52.5200081234567891234", POINT)


def test_a_time_of_day_some_days_ago_needs_the_sites_time_zone():
    with pytest.raises(DoesNotFit, match="timezone"):
        parse_datetime("2 days ago, 06:15", None, FETCH)
    in_sydney = Setting("en", FETCH.fetched_at, ZoneInfo("Australia/Sydney"))
    assert parse_datetime("2 days ago, 06:15", None, in_sydney) == "2024-03-14T06:15:00"
