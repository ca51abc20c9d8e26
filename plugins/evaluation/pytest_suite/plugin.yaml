apiVersion: 1
version: "1"
description: Runs the project's own tests with pytest. What passed at baseline must still pass.
metric:
  suite: true
  options:
    args: Arguments for pytest. The default runs what pytest finds from the root.
    selected: True if the arguments leave some of the project's tests out.
    pythonPath: Folders to import the project from. The default is the root, and src if there is one.
    testFiles: More patterns for files that belong to the tests.
    timeoutSeconds: The limit for one run of the suite. The default is 600.
