# docker build -t longinus . && docker run --rm longinus demo
FROM debian:bookworm-slim

RUN apt-get update \
    && DEBIAN_FRONTEND=noninteractive apt-get install -y --no-install-recommends \
        ca-certificates chromium-driver chromium-headless-shell fonts-liberation python3-venv tesseract-ocr tini \
        tesseract-ocr-eng tesseract-ocr-deu tesseract-ocr-fra tesseract-ocr-spa tesseract-ocr-por \
        tesseract-ocr-ita tesseract-ocr-pol tesseract-ocr-ces tesseract-ocr-tur tesseract-ocr-vie \
        tesseract-ocr-rus tesseract-ocr-ukr tesseract-ocr-ell tesseract-ocr-ara tesseract-ocr-heb \
        tesseract-ocr-hin tesseract-ocr-tha tesseract-ocr-jpn tesseract-ocr-chi-sim tesseract-ocr-chi-tra \
        tesseract-ocr-kor \
    && rm -rf /var/lib/apt/lists/*

COPY pyproject.toml README.md LICENSE /src/
COPY longinus /src/longinus
RUN python3 -m venv /opt/longinus \
    && /opt/longinus/bin/pip install --no-cache-dir "/src[all,office]" \
    && useradd --uid 1000 longinus \
    && install -d -o longinus /data

# A container's default profile denies the browser its sandbox. HOME is one that any --user can write.
ENV PATH=/opt/longinus/bin:$PATH LONGINUS_NO_SANDBOX=1 HOME=/tmp
USER 1000
WORKDIR /data
# tini collects the browser's processes when they end.
ENTRYPOINT ["tini", "--", "longinus"]
CMD ["--help"]
