apiVersion: 1
version: "1"
description: Records the size of the patch, file by file. It always passes.
metric:
  outputs: [filesChanged, linesAdded, linesRemoved, files]
