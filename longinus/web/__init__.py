"""Everything that speaks HTTP.

`client.Client.send` makes one request with a deadline and a cap on its size, over the connections of `transport`,
which also keeps a public hunt off private addresses, as `private_hosts` does behind a proxy. `head`, `tls` and
`intermediates` accept what a browser accepts, and `failures` puts errors into words. `politeness` says when and
whether a host may be asked. `access`, `cookies` and `cookie_files` hold the user's sign-in and proxies, `relay` gives
the browser the same guards, and `folder` answers requests from the user's own files.
"""
