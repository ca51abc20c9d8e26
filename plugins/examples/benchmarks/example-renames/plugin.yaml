apiVersion: 1
version: "1"
description: An example benchmark. Its module makes a Rename Method task of each row of renames.csv.
module: list_tasks.py
tools:
  - name: python
    conda: [python=3.12.15, pytest=8.4.2, pip=26.2.1]
benchmark:
  environment:
    - name: python
      conda: [python=3.12.15, pytest=8.4.2, pip=26.2.1]
  stages:
    - {metric: git_diff, capture: true}
    - {metric: pyrefactor}
    - {metric: pytest_suite}
  performed: pyrefactor
  preserved: pytest_suite
  repositories:
    textkit:
      source: {path: textkit}
