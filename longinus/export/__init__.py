"""Writes the pages of a save as files: as text, or as a mirror that can be browsed offline.

`write` is the door. It takes the pages from `stored`, gives them safe file `names`, and puts them in a `target` folder.
For a mirror, `markup` and `css` rewrite the references, and `assets` has `download` fetch pictures, styles and fonts.
"""
