"""Helper processes, in which pages and documents are parsed.

A parser that is written in C can hang, crash or eat all memory on a bad file, and threads cannot parse side by side.
One pool of processes answers both:

    pool = HelperPool()
    content = pool.run(read_document, body, seconds=30)  # always in a helper, with a deadline and a cap on memory
    markup = pool.run_anywhere(read_html, source, url)  # here, or on a spare core once the hunt is busy
    pool.close()

`pool.py` decides where a call runs. `helper.py` is the parent's handle on one process, and `child.py` is what runs
inside it. A hunt that stays light, and meets no document or huge page, starts no process.
"""
