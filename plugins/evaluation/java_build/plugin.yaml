apiVersion: 1
version: "5"
description: Builds a Java project offline with Maven or Gradle, and runs its own tests. What passed at baseline must still pass.
metric:
  suite: true
  plans: true
  taskOptions: [file, select, maxTestClasses]
  outputs: [buildFailure, buildFilesChanged, coldReason, failures, moved, runnerChecked, scope, scopeClasses, scopeCut,
    scopeReason, testsMoved, testsRun, unproven, warm, weakened]
  options:
    command: The project's build, as one call of mvn, ./mvnw, gradle or ./gradlew. Words are split as by a shell.
    file: >-
      The source file that the task is about. If the build does not compile it, behaviour is not checked. If it is
      a test, the baseline's tests cannot stand in for the patch's.
    select: >-
      Under Maven, runs only the test classes that reach the patch, also if the command has -DskipTests. The output
      green is then null. The default is false.
    maxTestClasses: >-
      With select, how many test classes may run. If more reach the patch, the nearest run. The default is 0, for
      no limit.
