"""`armilu.resolve`: the grammars of each type, their rules for ambiguity, and words that must give nothing."""

import json
from datetime import UTC, date, datetime, time, timedelta, timezone
from zoneinfo import ZoneInfo

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from unicode_rbnf import FormatPurpose, RbnfEngine

import armilu
from armilu.values.schema import TYPES

NOW = datetime(2027, 3, 1, 9)  # A Monday.
SPELLER = RbnfEngine.for_language("en")


def resolve(text, type, **options):
    return armilu.resolve(text, type, **{"now": NOW} | options)


def readings(text, type, **options):
    """The value and then the alternatives, or nothing."""
    found = resolve(text, type, **options)
    return [found["value"], *found.get("alternatives", ())] if found else []


def spelt(number, purpose=FormatPurpose.CARDINAL):
    return SPELLER.format_number(number, purpose).text


def nth(number):
    return f"{number}{spelt(number, FormatPurpose.ORDINAL)[-2:]}"


def span(start, end):
    return {"from": start, "to": end}


CASES = {
    "number": {
        "a couple|a couple of|twice|second|two nights|party of 2": [2],
        "2.5|two point five|two and a half|2\u00bd": [2.5],
        "1.5 million|one and a half million|1,500,000": [1_500_000],
        "half a dozen|6 of us": [6],
        "a room|a single room": [1],
        "minus three|-3": [-3],
        "no children|zero": [0],
        "between 3 and 5|3-5|three to five": [span(3, 5)],
        "between two hundred and three hundred": [span(200, 300)],
        "two to three hundred|200-300": [span(200, 300)],
        "fifty to two hundred": [span(50, 200)],
        "between 1 and 1.5 million|1-1.5 million": [span(1_000_000, 1_500_000)],
        "a million and a half|2 trillion|no problem|a moment|a few people": [],
        "at least 4|4 or more": [span(4, None)],
        "a few|3 or 4|2 adults and 2 kids|6pm|many|": [],
        "007|0421|07700 900123|5551234567|555-1234|one two three four": [],
    },
    "duration": {
        "90 minutes|an hour and a half|1.5 hours|1h30|1h 30m|one hour and thirty minutes": ["PT1H30M"],
        "half an hour|a half hour|30-minute": ["PT30M"],
        "three quarters of an hour": ["PT45M"],
        "thirty second|30 secs": ["PT30S"],
        "a fortnight|two weeks|14 nights": ["P14D"],
        "a year and a half|18 months": ["P1Y6M"],
        "2 to 3 hours|2-3 hours": [span("PT2H", "PT3H")],
        "a few days|5|half a month|3 working days|3 days 2 nights": [],
    },
    "time": {
        "6pm|6 p.m.|six p m|18:00|eighteen hundred|six in the evening|six tonight|1800 hours|about 6pm|sixish pm": [
            "18:00"
        ],
        "half past six|half six|6.30|six thirty|six-thirty|630": ["06:30", "18:30"],
        "quarter to seven|a quarter till 7|15 minutes to 7": ["06:45", "18:45"],
        "at 7|7ish|seven o'clock|7 o 'clock": ["07:00", "19:00"],
        "07:00|oh seven hundred": ["07:00"],
        "noon|12pm|12 noon|midday": ["12:00"],
        "midnight|12am|24:00|12 at night": ["00:00"],
        "five minutes to 12 pm|5 minutes to twelve in the morning": ["11:55"],
        "10 to 11am": ["10:50", span("10:00", "11:00")],
        "3 at night": ["03:00"],
        "in 8 hours": ["17:00"],
        "after 6pm": [span("18:00", None)],
        "3-5pm|from 3 to 5 in the afternoon": [span("15:00", "17:00")],
        "25:00|6.75|13 am|2 hours|3pm EST|five past": [],
    },
    "date": {
        "tomorrow|Tomorrow morning|tomorrow at 7pm|in a day": ["2027-03-02"],
        "the day after tomorrow|in two days|two days away from now|next 3rd|2 days from now": ["2027-03-03"],
        "Friday|on fri": ["2027-03-05", "2027-02-26"],
        "Monday": ["2027-03-08", "2027-03-01", "2027-02-22"],
        "this Friday|Friday, March 5th, 2027": ["2027-03-05"],
        "next Friday": ["2027-03-12", "2027-03-05"],
        "Friday next week|a week on Friday|Friday week|next week on Friday": ["2027-03-12"],
        "last Friday|3 days ago|Friday 26 February": ["2027-02-26"],
        "the 3rd of February|Feb 3|february the third": ["2028-02-03", "2027-02-03"],
        "29 February": ["2028-02-29", "2024-02-29"],
        "the 31st": ["2027-03-31", "2027-01-31"],
        "13/4|4/13": ["2027-04-13", "2026-04-13"],
        "12 Jan 99|12-Jan-1999|january twelfth nineteen ninety nine": ["1999-01-12"],
        "the first Monday in May 2027": ["2027-05-03"],
        "the end of the month|the last day of this month": ["2027-03-31"],
        "Christmas Eve this year|the day before Christmas 2027": ["2027-12-24"],
        "last Friday the 26th": ["2027-02-26"],
        "12 Jan 15|Jan 12, '15": ["2015-01-12"],
        "last Christmas": ["2026-12-25"],
        "within 3 days": [span("2027-03-01", "2027-03-04")],
        "later this week|9-5": [],
        "Good Friday 2027": ["2027-03-26"],
        "31 February|29 Feb 2027|the 32nd|3/4|3/4/27|Friday 6 March": [],
        "the same day|the next day|weeks ago|in 99999 years": [],
    },
    "datetime": {
        "tomorrow at 6.30pm|half past six tomorrow evening|2027-03-02T18:30|18:30 on 2 March 2027": [
            "2027-03-02T18:30:00"
        ],
        "tomorrow at 7": ["2027-03-02T07:00:00", "2027-03-02T19:00:00"],
        "6pm|in nine hours": ["2027-03-01T18:00:00"],
        "8am": ["2027-03-02T08:00:00"],
        "tonight at 1": ["2027-03-02T01:00:00"],
        "midnight tomorrow": ["2027-03-03T00:00:00", "2027-03-02T00:00:00"],
        "midnight tonight|today 24:00": ["2027-03-02T00:00:00"],
        "tonight until 2am": [span(None, "2027-03-02T02:00:00")],
        "tonight from 12 to 2": [span("2027-03-02T00:00:00", "2027-03-02T02:00:00")],
        "this time tomorrow|2027-03-02T09:00:00.000": ["2027-03-02T09:00:00"],
        "3 March 2027": ["2027-03-03"],
        "tomorrow morning": [span("2027-03-02T06:00:00", "2027-03-02T12:00:00")],
        "29 February 2027": [],
    },
    "interval": {
        "between 3 and 5": [span("03:00", "05:00"), span("15:00", "17:00"), span(3, 5)],
        "10pm-2am|from 10 to 2am": [span("22:00", "02:00")],
        "before noon": [span(None, "12:00")],
        "from 28 Dec 2027 to 3 Jan": [span("2027-12-28", "2028-01-03")],
        "3 to 5 March 2020|March 3, 2020 - 5": [span("2020-03-03", "2020-03-05")],
        "since April": [span("2026-04-01", None)],
        "last month|February 2027": [span("2027-02-01", "2027-02-28")],
        "the last 3 days": [span("2027-02-26", "2027-03-01")],
        "the next 2 hours": [span("2027-03-01T09:00:00", "2027-03-01T11:00:00")],
        "over the last year": [span("2026-03-01", "2027-03-01")],
        "9-5": [span("09:00", "17:00"), span("21:00", "05:00")],
        "2020-2022": [span("2020-01-01", "2022-12-31")],
        "2-3 hours": [span("PT2H", "PT3H")],
        "lately|from 5 March 2027 to 3 March 2027": [],
    },
}


@pytest.mark.parametrize("type", CASES)
def test_each_way_to_say_a_value_gives_the_same_readings(type):
    wanted = {text: values for texts, values in CASES[type].items() for text in texts.split("|")}
    assert {text: readings(text, type) for text in wanted} == wanted


@pytest.mark.parametrize(
    ("texts", "locale", "value", "currency"),
    [
        ("\u00a312.50|twelve pounds fifty|12.5 GBP|twelve pounds and fifty pence", None, 12.5, "GBP"),
        ("$5|five bucks|USD 5", None, 5, "USD"),
        ("$5|five dollars", "en-AU", 5, "AUD"),
        ("20 Canadian dollars|$20 CAD", "en-US", 20, "CAD"),
        ("50p", None, 0.5, "GBP"),
        ("400|400 pesos", "en-GB", 400, None),
        ("$2.5m|two and a half million dollars", None, 2_500_000, "USD"),
        ("under \u00a350", None, span(None, 50), "GBP"),
        ("10 to 20 euros|\u20ac10-20", None, span(10, 20), "EUR"),
        ("1.200,50 \u20ac", "de", 1200.5, "EUR"),
        ("cien pesos|$100", "es-MX", 100, "MXN"),
    ],
)
def test_money_has_the_currency_of_its_words_or_none(texts, locale, value, currency):
    type = "interval" if isinstance(value, dict) else "money"
    for text in texts.split("|"):
        assert resolve(text, "money", locale=locale) == {"type": type, "value": value, "currency": currency}
    assert resolve("\u00a35 euros", "money") is resolve("5 apples", "money") is None


def test_a_period_in_a_date_slot_is_its_first_day_and_says_so():
    week = {"type": "date", "value": "2027-03-08", "grain": "week", "alternatives": ["2027-03-14"]}
    assert resolve("next week", "date") == week


def test_the_locale_says_whether_the_day_comes_first():
    found = {locale: readings("3/4", "date", locale=locale)[:1] for locale in ("en-GB", "en_US.UTF-8", "de", "en")}
    assert found == {"en-GB": ["2027-04-03"], "en_US.UTF-8": ["2027-03-04"], "de": ["2027-04-03"], "en": []}


def test_a_direction_and_usual_hours_settle_a_value():
    assert readings("3 February", "date", direction="past") == ["2027-02-03"]
    assert readings("3 February", "date", direction="future") == ["2028-02-03"]
    assert readings("from Monday to Thursday", "interval", direction="past") == [span("2027-02-22", "2027-02-25")]
    assert readings("at 7", "time", hours="17:00-02:00") == ["19:00"]
    assert readings("the first Monday in March", "date", now="2027-03-03", direction="future") == ["2028-03-06"]
    assert [readings("end of the week", "date", now=f"2027-03-0{day}")[0][-1] for day in (3, 6)] == ["5", "7"]
    assert readings("the weekend", "interval", direction="past") == [span("2027-02-27", "2027-02-28")]
    assert readings("at 7", "datetime", direction="future")[0] == "2027-03-01T19:00:00"
    assert readings("june-august", "interval", direction="future") == [span("2027-06-01", "2027-08-31")]
    assert readings("at 1", "time", hours="17:00-02:00") == ["01:00"]
    assert readings("7am", "time", hours="17-23") == ["07:00"]
    assert readings("at 3", "time", hours="17-23") == ["03:00", "15:00"]
    assert readings("today at 7", "datetime", direction="future") == ["2027-03-01T19:00:00"]


def test_a_time_zone_is_kept_and_its_clock_changes_count():
    spring, autumn = "2027-03-27T12:00[Europe/London]", datetime(2027, 10, 30, 12, tzinfo=ZoneInfo("Europe/London"))
    assert readings("tomorrow at noon", "datetime", now=spring) == ["2027-03-28T12:00:00+01:00"]
    assert readings("in 24 hours", "datetime", now=spring) == ["2027-03-28T13:00:00+01:00"]
    assert readings("tomorrow at 1:30 am", "datetime", now=spring) == []
    twice = ["2027-10-31T01:30:00+01:00", "2027-10-31T01:30:00+00:00"]
    assert readings("tomorrow at 1:30 am", "datetime", now=autumn) == twice


def test_one_instant_in_two_zones_is_not_one_entry_of_the_cache():
    late = datetime(2027, 3, 1, 23, tzinfo=UTC)
    found = [readings("today", "date", now=now) for now in (late, late.astimezone(timezone(timedelta(hours=9))))]
    assert found == [["2027-03-01"], ["2027-03-02"]]
    resolve("today", "date")["value"] = "changed"
    assert readings("today", "date") == ["2027-03-01"]


@pytest.mark.parametrize(
    ("locale", "type", "text", "values"),
    [
        ("de", "date", "\u00fcbermorgen", ["2027-03-03"]),
        ("de", "date", "am dritten M\u00e4rz 2027", ["2027-03-03"]),
        ("de", "date", "31. Februar", []),
        ("de", "time", "um sieben Uhr", ["07:00", "19:00"]),
        ("de", "time", "halb sieben", []),
        ("de", "number", "dreiundzwanzig", [23]),
        ("de", "number", "1.200", [1200]),
        ("fr", "number", "trois et demi", []),
        ("fr", "datetime", "demain \u00e0 18h30", ["2027-03-02T18:30:00"]),
        ("fr", "time", "midi", ["12:00"]),
        ("ja", "date", "3\u67084\u65e5", ["2027-03-04", "2026-03-04"]),
        ("fr", "time", "10 \u00e0 12", []),
        ("ru", "duration", "2 \u0447\u0430\u0441\u0430", ["PT2H"]),
        ("ja", "date", "\u660e\u65e5", ["2027-03-02"]),
    ],
)
def test_another_language_gets_what_the_libraries_know_and_otherwise_nothing(locale, type, text, values):
    assert readings(text, type, locale=locale) == values


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ({"now": "next week"}, "now must be written like"),
        ({"now": "2027-03-01[Mars/Olympus]"}, "now must be written like"),
        ({"now": 1803891600}, "now must be written like"),
        ({"now": "9999-12-31"}, "now must be written like"),
        ({"locale": "English"}, "locale must be"),
        ({"locale": "zz-ZZ"}, "locale must be"),
        ({"direction": "back"}, "past or future"),
        ({"hours": "9am-5pm"}, "24-hour clock"),
        ({"hours": "9-5"}, "24-hour clock"),
        ({"type": "colour"}, "the type must be one of"),
        ({"text": 7}, "text must be a string"),
    ],
)
def test_a_malformed_argument_is_refused(options, cause):
    with pytest.raises(armilu.DataError, match=cause):
        resolve(**{"text": "7", "type": "time"} | options)


@given(st.integers(0, 999_999_999))
def test_a_number_in_any_form_resolves_to_itself(number):
    forms = [str(number), f"{number:,}", spelt(number), spelt(number).replace("-", " ")]
    forms += [nth(number), spelt(number, FormatPurpose.ORDINAL)] if 0 < number < 1000 else []
    assert {form: readings(form, "number") for form in forms} == {form: [number] for form in forms}


@given(st.integers(1, 99_999), st.integers(1, 99))
def test_an_amount_in_any_form_resolves_to_itself(units, cents):
    digits = f"{units:,}.{cents:02}"
    for form in (f"${digits}", f"{digits}$", f"{digits} dollars", f"{spelt(units)} dollars and {spelt(cents)} cents"):
        assert resolve(form, "money") == {"type": "money", "value": float(f"{units}.{cents:02}"), "currency": "USD"}


@given(st.dates(date(1910, 1, 1), date(2099, 12, 31)))
def test_a_date_in_any_form_resolves_to_itself(day):
    ordinal, year = spelt(day.day, FormatPurpose.ORDINAL), spelt(day.year, FormatPurpose.YEAR)
    forms = [f"{day}", f"{day:%d/%m/%Y}", f"{day:%d.%m.%Y}", f"{day:%A %d %B %Y}", f"{day:%b} {nth(day.day)}, {day:%Y}"]
    forms += [f"the {ordinal} of {day:%B} {year}", f"{day:%B} {ordinal} {spelt(day.year)}", f"{day:%d-%b-%Y}"]
    assert {form: readings(form, "date", locale="en-GB") for form in forms} == {form: [f"{day}"] for form in forms}
    assert readings(f"{day:%m/%d/%Y}", "date", locale="en-US") == [f"{day}"]


@given(st.datetimes(datetime(1990, 1, 1), datetime(2090, 1, 1)), st.integers(1, 400))
def test_a_relative_date_in_any_form_resolves_to_itself(now, days):
    later, earlier = now.date() + timedelta(days), now.date() - timedelta(days)
    for form in (f"in {days} days", f"{spelt(days)} days from now", *[f"{later:%d %B}"] * (days < 365)):
        assert readings(form, "date", now=now)[0] == f"{later}"
    for form in (f"{days} days ago", *[f"{earlier:%A}"] * (days <= 7), *[f"{earlier:%B %d}"] * (days < 365)):
        assert readings(form, "date", now=now, direction="past")[0] == f"{earlier}"


@given(st.integers(0, 23), st.integers(1, 59))
def test_a_time_in_any_form_resolves_to_itself(hour, minute):
    at, following = time(hour, minute), time((hour + 1) % 24)
    minutes, twelve = f"{'oh ' * (minute < 10)}{spelt(minute)}", spelt(int(f"{at:%I}"))
    forms = [f"{at:%I:%M %p}", f"{at:%I.%M%p}", f"{twelve} {minutes} {at:%p}"]
    forms += [f"{spelt(minute)} past {twelve} {at:%p}", f"{60 - minute} minutes to {following:%I %p}"]
    for form in (*forms, f"{at:%H:%M}", f"{at:%H%M}", f"{at:%Hh%M}"):
        assert readings(form, "time")[0] == f"{at:%H:%M}", form
    for form in forms:
        assert readings(f"{form} on 2 May 2030", "datetime") == [f"2030-05-02T{at}"], form
        assert readings(f"after {form}", "interval") == [span(f"{at:%H:%M}", None)], form


@given(st.integers(1, 99), st.integers(1, 59))
def test_a_duration_in_any_form_resolves_to_itself(hours, minutes):
    total = hours * 60 + minutes
    for form in (f"{hours}h{minutes:02}", f"{spelt(hours)} hours and {spelt(minutes)} minutes", f"{total} mins"):
        assert readings(form, "duration") == [f"PT{hours}H{minutes}M"]


@given(st.dates(date(2000, 1, 1), date(2050, 1, 1)), st.integers(1, 300))
def test_a_range_of_dates_in_any_form_resolves_to_itself(first, days):
    last = first + timedelta(days)
    forms = f"from {first} to {last}", f"between {first:%d %B} and {last:%d %B %Y}", f"{first:%b %d %Y} - {last:%b %d}"
    assert [readings(form, "interval") for form in forms] == [[span(f"{first}", f"{last}")]] * len(forms)


WORDS = (
    "0 1 5 12 31 99 2027 1830 1e9 9999999999999 3rd 0th 1/0 3/4 0.5 18:30 one twenty hundred million half quarter a an "
    "and to from between after before in on at of the next last this ago week day hours years month friday may feb "
    "tomorrow night noon pm end since $ pounds - . , + \u0663 \u00bd \ud83d"
)


@settings(max_examples=600)
@given(
    st.lists(st.sampled_from(WORDS.split()), max_size=6).map(" ".join) | st.text(max_size=30),
    st.sampled_from([None, None, "en-GB", "de", "ja"]),
    st.sampled_from([NOW, datetime(1000, 1, 1), datetime(8999, 12, 31, tzinfo=ZoneInfo("Asia/Tokyo"))]),
)
def test_no_text_raises(text, locale, now):
    for type in TYPES:
        found = resolve(text, type, locale=locale, now=now)
        assert found is None or json.loads(json.dumps(found, allow_nan=False))["type"] in TYPES


@pytest.mark.parametrize("unit", ["1 ", "1-", "1 to ", "in ", "on 5 ", "day after ", "mon 1 ", "week ", "night ", "9"])
def test_repeated_words_take_a_bounded_number_of_steps(unit, monkeypatch):
    from armilu.values.resolution.grammar import Grammar

    calls, read = [], Grammar.__call__
    monkeypatch.setattr(Grammar, "__call__", lambda *arguments: calls.append(None) or read(*arguments))
    for count in (7, 11, 23, 5_000):
        for type in TYPES:
            calls.clear()
            resolve(unit * count, type)
            assert len(calls) < 5_000
