import phonenumbers
import pytest
from phonenumbers import PhoneNumberFormat, PhoneNumberType

from longinus.model import UsageError
from tests.query.asking import marked, matcher

LONDON = "+44 20 7946 0958"
SPELLINGS = {
    LONDON: """(020) 7946-0958|020 7946 0958|02079460958|0207 946 0958|020.7946.0958|+442079460958|+44 (0)20 7946 0958
        |+44(0)2079460958|(+44) 20 7946 0958|0044 20 7946 0958|00 44 20 7946 0958|011 44 20 7946 0958|44 20 7946 0958
        |+ 44 20 7946 0958|20 7946 0958|020–7946‑0958|020 - 7946 - 0958|020\u00a07946\u202f0958
        |０２０－７９４６－０９５８
        |＋４４ ２０ ７９４６ ０９５８|٠٢٠ ٧٩٤٦ ٠٩٥٨|۰۲۰۷۹۴۶۰۹۵۸
        |०२० ७९४६ ०९५८|020\u200e 7946\u200b0958|+44 020 7946 0958""",
    "+1 415 555 0132": "(415) 555-0132|415.555.0132|1-415-555-0132|4155550132|+1 (415) 555 0132|001 415 555 0132",
    "1-800-FLOWERS": "1-800-356-9377|(800) 356-9377|800-FLOWERS|+1 800 Flowers",
    "+49 30 901820": "030 901820|030/90 18 20|(0 30) 90 18-20|+49 (0) 30 / 901820|0049-30-9018-20",
    "+33 1 23 45 67 89": "01 23 45 67 89|01.23.45.67.89|+33 (0)1 23 45 67 89|0123456789",
    "+39 06 6988 4857": "06 6988 4857|06.69884857|0039 06 69884857",
    "+7 495 123-45-67": "8 (495) 123-45-67|(495) 123 45 67|84951234567|+7(495)1234567",
    "+81 3-1234-5678": "03-1234-5678|03(1234)5678|０３ー１２３４ー５６７８|〇三・一二三四・五六七八",
    "+54 9 11 2345-6789": "011 15-2345-6789|(011) 15 2345 6789|+5491123456789",
    "+55 11 91234-5678": "(11) 91234-5678|011 91234-5678|0 21 11 91234-5678|11 9 1234 5678",
    "+52 55 1234 5678": "55 1234 5678|(55) 1234-5678",
    "+36 1 234 5678": "06 1 234 5678|(06-1) 234-5678|(1) 234 5678",
    "+91 98765 43210": "098765 43210|9876543210|+91-98765-43210|९८७६५ ४३२१०",
    "+86 10 6552 9988": "010-65529988|(010) 6552 9988",
    "+45 32 12 34 56": "32 12 34 56|3212 3456|32123456",
    "+800 1234 5678": "00800 1234 5678",
    "020 7946 0958": "(020) 7946-0958|+44 20 7946 0958|+44 (0)20 7946 0958|0044 20 7946 0958|442079460958",
    "(415) 555-0132 x12": "415.555.0132|+1 415 555 0132|1-415-555-0132",
    "tel:0044-20-7946-0958": "020 7946 0958",
}


def found(number, text, **options):
    matches, _ = matcher(phone=number, **options).search(text)
    return [each for match in matches for each in marked(match)]


@pytest.mark.parametrize("number", SPELLINGS)
def test_a_number_is_found_however_it_is_written(number):
    for spelling in (each.strip() for each in SPELLINGS[number].split("|")):
        assert found(number, f"Call {spelling}. Thanks") == [" ".join(spelling.split())]


def test_the_usual_spellings_of_every_country_are_found():
    for region in sorted(phonenumbers.SUPPORTED_REGIONS):
        for kind in (PhoneNumberType.FIXED_LINE, PhoneNumberType.MOBILE):
            if number := phonenumbers.example_number_for_type(region, kind):
                forms = (PhoneNumberFormat.E164, PhoneNumberFormat.INTERNATIONAL, PhoneNumberFormat.NATIONAL)
                spellings = [phonenumbers.format_number(number, each) for each in forms]
                assert found(spellings[0], ", ".join(spellings)) == spellings


@pytest.mark.parametrize(
    "text",
    [
        "Tel.020 7946 0958Fax",
        "電話02079460958まで",
        "第一02079460958一楼",
        "London EC1 4 020 7946 0958 24 hours",
        "+44 20 7946 0000 020 7946 0958",
        "020 7946 0957/020 7946 0958/0959",
        "020 7946\n0958",
        "02079460958x12",
        "(020 7946 0958)",
        "https://wa.me/442079460958?text=hi",
        "(c) 2020 call us on 020 7946 0958",
    ],
)
def test_what_stands_around_it_does_not_hide_it(text):
    assert len(found(LONDON, text)) == 1


def test_digits_that_lead_up_to_it_are_not_always_another_country_s_code():
    assert found("+1 312 555 0132", "until 17:00 312 555 0132") == ["312 555 0132"]
    assert found("+52 55 1234 5678", "+52 1 55 1234 5678")  # as mobiles were dialled until 2019


@pytest.mark.parametrize(
    ("number", "text"),
    [
        *(
            (LONDON, text)
            for text in """020 7946 0959|020 7946 09581|1020 7946 0958|0121 7946 0958|7946 0958|+1 207 946 0958
            |(207) 946-0958|+31 20 7946 0958|+49 (0)20 7946 0958|0049 20 7946 0958|order 2079460958|SKU02079460958
            |9f02079460958ab|978-020-7946-0958|020-7946-0958-12|3.02079460958|0.2079460958|020, 7946, 0958
            |£2,079,460,958|020 or 7946 0958""".split("|")
        ),
        ("+45 20 24 01 15", "on 2024-01-15"),
        ("+45 24 01 20 15", "on 24.01.2015"),
        ("+1 415 555 0132", "(212) 555-0132 or 555-0132"),
        ("020 7946 0958", "+1 207 946 0958"),
        ("+49 30 901820", "030 901820-11"),
    ],
)
def test_look_alikes_are_not_the_number(number, text):
    assert found(number, text) == []


def test_a_table_of_noughts_is_not_a_round_number():
    assert found("+1 415 500 0000", "0 " * 5000 + "or 415 500 0000") == ["415 500 0000"]


def test_flags_for_words_leave_it_alone_but_for_unless():
    text = "Call 020 7946 0958, formerly 020-7946-0958"
    assert len(found(LONDON, text, regex=True, word=True, case_sensitive=True, loose=True)) == 2
    assert found(LONDON, text, unless="formerly 020-7946-0958") == ["020 7946 0958"]


@pytest.mark.parametrize("given", ["Acme", "+44", "123", "+999 1234 5678", "+44 20 7946", "020, 7946", "1" * 30, "+"])
def test_what_is_no_number_is_refused(given):
    with pytest.raises(UsageError, match="--phone"):
        matcher(phone=given)
