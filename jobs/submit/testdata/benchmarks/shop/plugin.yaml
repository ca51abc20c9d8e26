apiVersion: 1
version: "1"
description: A rename, whose only check of behaviour is that one operator is still there.
benchmark:
  stages:
    - {metric: workspace_changed}
    - {metric: file_artifact, options: {paths: [shop.py], matches: 'price \* count'}}
  performed: workspace_changed
  preserved: file_artifact
  passed: workspace_changed
  repositories:
    shop:
      source: {path: repo}
  tasks:
    - {key: rename, repository: shop, instruction: Rename it., solution: rename.patch}
    - {key: rename/lazy, pairKey: rename, repository: shop, instruction: Tidy it., solution: rename.patch}
    - {key: wrong, repository: shop, instruction: Rename it., solution: wrong.patch}
    - {key: unsolved, repository: shop, instruction: Rename it.}
