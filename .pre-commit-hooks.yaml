- id: longinus
  name: longinus
  description: "Fails if a built folder has words that it should not, or cannot be read. Give it `args: [KEYWORD, ./FOLDER]`."
  entry: longinus hunt --expect-none
  language: python
  # A built folder is seldom in git, and its pages need each other's scripts, so all of it is read.
  pass_filenames: false
  always_run: true
