"""Recognises the words in a picture or on a scanned page, in a helper process. It needs the `ocr` extra.

`recognise.recognise` decides how often to read a picture, and how well that went. `prepare` makes the picture fit to be
read, `tesseract` runs the engine, and `languages` chooses among its models.
"""
