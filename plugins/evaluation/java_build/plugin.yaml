apiVersion: 1
version: "3"
description: Builds a Java project offline with Maven or Gradle, and runs its own tests. What passed at baseline must still pass.
metric:
  suite: true
  taskOptions: [file]
  outputs: [buildFailure, buildFilesChanged, failures, moved, runnerChecked, testsMoved, testsRun, unproven, weakened]
  options:
    command: The project's build, as one call of mvn, ./mvnw, gradle or ./gradlew. Words are split as by a shell.
    file: >-
      The source file that the task is about. If the build does not compile it, behaviour is not checked. If it is
      a test, the baseline's tests cannot stand in for the patch's.
