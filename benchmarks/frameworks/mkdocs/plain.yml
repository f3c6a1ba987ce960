site_name: Manual
# The server puts its own address in the place of this one. Instant navigation follows only the sitemap's addresses.
site_url: http://origin.invalid/
site_dir: site-plain
theme:
  name: material
  font: false
  features: [navigation.footer, navigation.top, content.code.copy]
markdown_extensions: [pymdownx.highlight, pymdownx.superfences, toc: {permalink: true}]
extra_javascript: [assets/site-note.js]
extra:
  generator: false
