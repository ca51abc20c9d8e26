apiVersion: 1
version: "5"
description: Checks that a Python project still imports, and runs its own tests. What passed at baseline must still pass.
metric:
  suite: true
  plans: true
  readsReference: true
  outputs: [scope, scopeFiles, scopeCut, scopeFilesLeftOut, unreached, testEditsAccepted, acceptedTestEdits, testEditsRejected,
    rejectedTestEdits, modulesImported, broken, shadowsIgnored, filesNotLoaded, hung, crashed]
  options:
    args: Arguments for pytest, or for the script. The default runs what pytest finds from the root.
    script: >-
      The project's own runner, in place of pytest. It must use unittest's text runner in one process, and take
      modules as dotted names from its own folder.
    env: Variables for the tests. $NAME stands for a variable's present value.
    selected: True if the arguments leave some of the project's tests out.
    select: >-
      Runs only the test files that reach the changed code. It has files and exclude (patterns), maxTests, slow
      (by pattern, how many tests each one counts as) and smoke (the files for an empty patch).
    loaders: Patterns for modules that the project loads by name, as in "stem" or "stem.function".
    pythonPath: Folders to import the project from. The default is the root, src, and those that the build files name.
    importSetup: Python statements that must run before the project's modules can be imported.
    testFiles: More patterns for files that belong to the tests. One that starts with "!" names source instead.
    timeoutSeconds: The limit for one run of the suite. The default is 600.
    testTimeoutSeconds: The limit for one test, which then fails while the run goes on. The default is 120.
