apiVersion: 1
version: "1"
description: A repository whose tests are run by a command, for tests.
benchmark:
  environment:
    - name: python
      conda: [python=3.12.15, pytest=8.4.2, pip=26.2.1]
  stages:
    - {metric: check_command, options: {command: grep -q 'def amount' shop.py}}
    - {metric: test_command, options: {command: make test}}
  performed: check_command
  preserved: test_command
  repositories:
    shop:
      source: {path: repo}
  tasks:
    - {key: shop, repository: shop, instruction: Rename total to amount.}
    - key: copy
      repository: shop
      instruction: Rename total to amount.
      options:
        test_command: {command: "cp -R /assay/baseline /tmp/copy; cd /tmp/copy; make test"}
    - key: unloaded
      repository: shop
      instruction: Rename total to amount.
      options:
        test_command: {command: "pytest -q --continue-on-collection-errors --junitxml=$ASSAY_REPORT test_shop.py check_tax.py"}
