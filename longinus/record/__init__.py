"""What the coordinator does with a finished visit.

`judge` gives each of its steps a ruling, and the visit may then be tried again. Once it stands, `recorder` writes the
rulings and the hits in one transaction, and offers to the frontier the links that `links` has sorted. `sign_in` watches
whether a signed-in hunt still is one.
"""
