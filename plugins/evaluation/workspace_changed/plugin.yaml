apiVersion: 1
version: "1"
description: Passes if the patch changes anything.
metric:
  outputs: [filesChanged]
