apiVersion: 1
version: "2"
description: SWE-Refactor, 1,099 method-level refactorings that developers made in 18 Java projects.
benchmark:
  onDemand: true
  findings: findings.yaml
  data:
    source:
      url: https://zenodo.org/records/17655592/files/SWE-Refactor.zip?download=1
    files: ["*pure_refactoring_data.json"]
  # A build's output, but not a package of the same name.
  ignore: [target, build, .gradle, .kotlin, dependency-reduced-pom.xml, .flattened-pom.xml,
    "!src/**/target", "!src/**/build", "!**/src/**/target", "!**/src/**/build"]
  stages:
    - {metric: git_diff, capture: true}
    - {metric: events_metrics, capture: true}
    - {metric: codebleu, capture: true}
    - {metric: workspace_changed}
    - {metric: refactoring_miner}
    # The published rule needs the whole command, which can take many minutes.
    - {metric: java_build, options: {select: true, maxTestClasses: 15}, withAll: {select: false}}
  passed: refactoring_miner.typeDetected && java_build.green
  performed: refactoring_miner
  preserved: java_build
