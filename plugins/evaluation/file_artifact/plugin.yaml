apiVersion: 1
version: "1"
description: Keeps files of the patched tree as artifacts, and passes if all are there.
metric:
  outputs: [sha256]
  options:
    paths: The files to keep, relative to the root of the repository.
    matches: A regular expression that each file must match.
