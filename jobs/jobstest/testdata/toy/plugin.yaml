apiVersion: 1
version: "1"
description: Three tasks that any change passes, two of them in two prompt modes.
benchmark:
  stages:
    - {metric: git_diff, capture: true}
    - {metric: workspace_changed}
  performed: workspace_changed
  passed: workspace_changed
  repositories:
    notes:
      source: {path: repo}
  tasks:
    - {key: a/lazy, pairKey: a, repository: notes, instruction: Edit., facets: {mode: lazy}, solution: edit.patch}
    - {key: a/base, pairKey: a, repository: notes, instruction: Edit a note., facets: {mode: base}}
    - {key: b/base, pairKey: b, repository: notes, instruction: Change a note., facets: {mode: base}}
    - {key: b/lazy, pairKey: b, repository: notes, instruction: Change., facets: {mode: lazy}}
    - {key: c/lazy, pairKey: c, repository: notes, instruction: Alter., facets: {mode: lazy}}
