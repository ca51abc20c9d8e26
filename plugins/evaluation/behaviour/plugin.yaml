apiVersion: 1
version: "2"
description: Accounts for every changed line of a Python or Java project, by undoing the refactorings or by running old and new code side by side.
tools:
  - name: java-driver
    with: java_build
    maven: ["org.jacoco:org.jacoco.core:0.8.16"]
    compile: java/compare/driver
    release: 8
metric:
  follows: [pytest_suite, java_build]
  accounts: true
  runsCode: true
  readsReference: true
  outputs: [linesInert, linesRefactoring, linesReference, linesCompared, linesDifferent, linesUnaccounted]
