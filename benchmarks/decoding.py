"""Which library reads a short page that declares no encoding as Chromium shows it.

python -m benchmarks.decoding    needs `pip install charset-normalizer cchardet chardetng-py`
"""

import shutil
import threading
from collections import Counter
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import cchardet
import chardet
import chardetng_py
import charset_normalizer
from frostwork import encoding as frostwork
from selectolax.lexbor import LexborHTMLParser
from selenium import webdriver

from longinus.extract.formats import decode

ENGLISH = [
    "Tickets cost £25 at the door.",
    "A grant of £1,200 was given, and £300 is left.",
    "It would be naïve to expect more.",
    "The ferry leaves Tromsø at noon.",
    "The filter holds back all over 5 µm.",
    "Send your résumé to the office.",
    "The café is shut on Mondays.",
    "© 2003 Harbour Press. All rights reserved.",
    "Marlow® and Quill™ are our brands.",
    "Bake at 180°C for ½ an hour.",
    "It’s the club’s first win.",
    "He called it “a fair result” – and left.",
    "A room is €80 a night.",
    "Our agent in São Paulo is José Muñoz.",
    "Dr Müller of Zürich will speak.",
    "The plot measures 40 m² ± 2.",
    "See § 12 of the lease.",
    "Home » News » Results",
    "Boats • Sails • Rope…",
    "A cable of 3 × 2.5 mm costs ¥400.",
    "The façade was rebuilt by Anders Ångström.",
    "Charlotte Brontë lived here.",
    "Open\xa0daily from 9\xa0am.",
    "Stamps were 5¢ each.",
]
OTHERS = [
    ("cp1252", "Le musée est fermé le lundi, même en été."),
    ("cp1252", "Die Straße bleibt für größere Fahrzeuge gesperrt."),
    ("cp1252", "La reunión será mañana en el salón pequeño."),
    ("cp1252", "A inscrição não é obrigatória para crianças."),
    ("cp1252", "Båten går från hamnen varje söndag."),
    ("cp1252", "Il museo è chiuso perché la città è in festa."),
    ("cp1250", "Zarząd spółki ogłosił wyniki za ubiegły rok."),
    ("iso8859-2", "Książki można wypożyczyć w środę."),
    ("cp1250", "Městská knihovna je otevřena každé úterý."),
    ("iso8859-2", "A könyvtár hétfőn és szerdán zárva tart."),
    ("cp1254", "Belediye başkanı yarın açıklama yapacağını söyledi."),
    ("cp1257", "Biblioteka šiandien uždaryta dėl remonto darbų."),
    ("cp1251", "Библиотека закрыта на ремонт до весны."),
    ("koi8-r", "Расписание поездов изменится с первого мая."),
    ("cp1251", "Міська рада ухвалила новий бюджет."),
    ("cp1253", "Το δημοτικό συμβούλιο συνεδριάζει την Τρίτη."),
    ("cp1255", "הספרייה סגורה היום בגלל שיפוצים"),
    ("cp1256", "المكتبة مغلقة اليوم بسبب أعمال الصيانة"),
    ("cp874", "ห้องสมุดปิดปรับปรุงจนถึงเดือนหน้า"),
    ("cp932", "図書館は月曜日に休館します。"),
    ("euc_jp", "電車の時刻表が四月から変わります。"),
    ("cp932", "東京"),
    ("gbk", "图书馆星期一不开放，请读者注意。"),
    ("big5", "圖書館星期一不開放，請讀者注意。"),
    ("cp949", "도서관은 월요일에 문을 닫습니다."),
    ("iso2022_jp", "会議は午後三時から始まります。"),
]
PROSE = "<p>The club meets on the first Tuesday of each month, and all are welcome to come along.</p>" * 12


def pages():
    """Each is its group, the sentence and the bytes. An English sentence stands alone, and again among others."""

    def page(sentence, encoding, rest=""):
        return f"<html><head><title>News</title></head><body><h1>{sentence}</h1>{rest}</body></html>".encode(encoding)

    for sentence in ENGLISH:
        yield "English", sentence, page(sentence, "cp1252")
        yield "English", sentence, page(sentence, "cp1252", PROSE)
    for encoding, sentence in OTHERS:
        yield "Other languages", sentence, page(sentence, encoding)
    for sentence in [*ENGLISH[::2], *(sentence for _, sentence in OTHERS[::2])]:
        yield "UTF-8", sentence, page(sentence, "utf-8")


def shown_by_chromium(bodies):
    class Handler(BaseHTTPRequestHandler):
        def do_GET(self):
            self.send_response(200)
            self.send_header("Content-Type", "text/html")
            self.end_headers()
            self.wfile.write(bodies[int(self.path[1:])] if self.path[1:].isdigit() else b"")

        def log_message(self, *_):
            pass

    server = ThreadingHTTPServer(("127.0.0.1", 0), Handler)
    threading.Thread(target=server.serve_forever, daemon=True).start()
    options = webdriver.ChromeOptions()
    options.binary_location = shutil.which("chromium")
    for flag in ("--headless", "--no-sandbox", "--disable-background-networking"):
        options.add_argument(flag)
    with webdriver.Chrome(options, webdriver.ChromeService(shutil.which("chromedriver"))) as driver:
        for number in range(len(bodies)):
            driver.get(f"http://127.0.0.1:{server.server_port}/{number}")
            yield driver.execute_script("return document.querySelector('h1').textContent")


def by_name(guess):
    return lambda body: body.decode(guess(body) or "cp1252", "replace")


LIBRARIES = {
    "chardet, among the encodings of the web": lambda body: decode(body, "text/html")[0],
    "chardet": by_name(lambda body: chardet.detect(body)["encoding"]),
    "frostwork": lambda body: frostwork.decode(body, frostwork.detect_encoding(body)),
    "chardetng-py": by_name(lambda body: chardetng_py.detect(body, allow_utf8=True)),
    "cchardet": by_name(lambda body: cchardet.detect(body)["encoding"]),
    "charset-normalizer": by_name(lambda body: charset_normalizer.detect(body)["encoding"]),
}


def main():
    every = list(pages())
    shown = list(shown_by_chromium([body for _, _, body in every]))
    as_shown, as_written = Counter(), Counter()
    for (group, sentence, body), seen in zip(every, shown, strict=True):
        read = {name: LexborHTMLParser(way(body)).css_first("h1").text() for name, way in LIBRARIES.items()}
        for name, text in (read | {"Chromium": seen}).items():
            as_shown[name, group] += text == seen
            as_written[name, group] += text == sentence
    groups = Counter(group for group, _, _ in every)
    print("As Chromium shows it (as it was written), of", dict(groups))
    for name in [*LIBRARIES, "Chromium"]:
        print(f"| {name} |", *(f"{as_shown[name, group]} ({as_written[name, group]}) |" for group in groups))


if __name__ == "__main__":
    main()
