apiVersion: 1
version: "4"
description: Builds a Java project offline with Maven or Gradle, and runs its own tests. What passed at baseline must still pass.
metric:
  suite: true
  plans: true
  taskOptions: [file, select]
  outputs: [buildFailure, buildFilesChanged, failures, moved, runnerChecked, scope, scopeClasses, scopeReason,
    testsMoved, testsRun, unproven, weakened]
  options:
    command: The project's build, as one call of mvn, ./mvnw, gradle or ./gradlew. Words are split as by a shell.
    file: >-
      The source file that the task is about. If the build does not compile it, behaviour is not checked. If it is
      a test, the baseline's tests cannot stand in for the patch's.
    select: >-
      Under Maven, runs only the test classes that reach the patch, also if the command has -DskipTests. The output
      green is then null. The default is false.
