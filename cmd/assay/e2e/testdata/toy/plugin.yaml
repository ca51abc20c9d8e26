apiVersion: 1
version: "1"
description: One small repository, for tests.
benchmark:
  environment:
    - name: python
      conda: [python=3.12.15, pytest=8.4.2, pip=26.2.1]
  stages:
    - {metric: git_diff, capture: true}
    - {metric: workspace_changed}
    - metric: pyrefactor
      options: {type: Rename Method, file: shop.py, target: _total, newName: _sum_of}
    - metric: pytest_suite
      options: {timeoutSeconds: 120}
  performed: pyrefactor
  preserved: pytest_suite
  repositories:
    shop:
      source: {path: repo}
  tasks:
    - key: shop/rename
      repository: shop
      instruction: Rename _total to _sum_of. Keep ${ASSAY_MODEL} and $(this) as text.
      solution: rename.patch
