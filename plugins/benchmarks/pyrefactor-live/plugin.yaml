apiVersion: 1
version: "1"
description: Four Extract, Inline and Rename Method tasks on releases of toolz and more-itertools.
benchmark:
  prompt: |
    You are working in a checkout of the Python project {{.Repository}}, which is your current directory.

    {{.Instruction}}
    This is a refactoring: the code must behave as it did before. Make no other change, and leave the tests as they are.
    You can run them with `python -m pytest`. There is no network.
  environment:
    - name: python
      conda: [python=3.12.15, pytest=8.4.2, pip=26.2.1]
  stages:
    - {metric: git_diff, capture: true}
    - {metric: events_metrics, capture: true}
    - {metric: file_artifact, capture: true}
    - {metric: workspace_changed}
    - {metric: pyrefactor}
    - {metric: pytest_suite}
  performed: pyrefactor
  preserved: pytest_suite

  repositories:
    toolz:
      source:
        pypi: toolz==1.0.0
        sha256: 2c86e3d9a04798ac556793bced838816296a2f085017664e4995cb40a1047a02
      tree: bc95662ceb2e455e7210ff792453c6397ed8505d
      options:
        pytest_suite: {timeoutSeconds: 60}
    more-itertools:
      source:
        pypi: more-itertools==10.7.0
        sha256: 9fddd5403be01a94b204faadcff459ec3568cf110265d3c54323e1e866ad29d3
      tree: 8643203938866f09179d2c08a0fdd18b5d57b7c6
      options:
        pytest_suite: {timeoutSeconds: 600}

  tasks:
    - key: toolz/extract-is-arity
      repository: toolz
      facets: {repository: toolz, type: Extract Method}
      solution: solutions/extract-is-arity.patch
      instruction: |
        In `toolz/functoolz.py`, the function `is_arity` first obtains a signature and then checks it.
        Extract the checks into one new private function in the same file, with a name of your choice. They are all the
        statements from `num = num_required_args(func, sigspec)` down to the final `return True`.
        Move them rather than rewriting them. `is_arity` keeps its call of `_check_sigspec` and the early return after it,
        and then returns what the new function returns.
      options:
        file_artifact: {paths: [toolz/functoolz.py]}
        pyrefactor:
          type: Extract Method
          file: toolz/functoolz.py
          target: is_arity
          code: |
            num = num_required_args(func, sigspec)
            if num is not None:
                num = num == n
                if not num:
                    return False
            varargs = has_varargs(func, sigspec)
            if varargs:
                return False
            keywords = has_keywords(func, sigspec)
            if keywords:
                return False
            if num is None or varargs is None or keywords is None:
                return None
            return True

    - key: toolz/rename-get-factory
      repository: toolz
      facets: {repository: toolz, type: Rename Method}
      solution: solutions/rename-get-factory.patch
      instruction: |
        In `toolz/dicttoolz.py`, the function `_get_factory` removes the `factory` entry from the dictionary that it is
        given, which its name hides. Rename it to `_pop_factory` and update every use of it.
        Leave its body as it is, and keep no alias or wrapper under the old name.
      options:
        file_artifact: {paths: [toolz/dicttoolz.py]}
        pyrefactor: {type: Rename Method, file: toolz/dicttoolz.py, target: _get_factory, newName: _pop_factory}

    - key: more-itertools/extract-chunked-even
      repository: more-itertools
      facets: {repository: more-itertools, type: Extract Method}
      solution: solutions/extract-chunked-even.patch
      instruction: |
        In `more_itertools/more.py`, the function `chunked_even` works out the sizes of its last chunks before it yields them.
        Extract that arithmetic into one new private function in the same file, with a name of your choice. It is the six
        statements from `q, r = divmod(length, n)` down to `num_full = length - partial_size * num_lists`.
        Move all six and keep their formulas as they are. `chunked_even` calls the new function for the values that it
        needs, and still does the buffering and the yielding itself.
      options:
        file_artifact: {paths: [more_itertools/more.py]}
        pyrefactor:
          type: Extract Method
          file: more_itertools/more.py
          target: chunked_even
          code: |
            q, r = divmod(length, n)
            num_lists = q + (1 if r > 0 else 0)
            q, r = divmod(length, num_lists)
            full_size = q + (1 if r > 0 else 0)
            partial_size = full_size - 1
            num_full = length - partial_size * num_lists

    - key: more-itertools/inline-sliding-window-islice
      repository: more-itertools
      facets: {repository: more-itertools, type: Inline Method}
      solution: solutions/inline-sliding-window-islice.patch
      instruction: |
        In `more_itertools/recipes.py`, the function `_sliding_window_islice` has one caller, `sliding_window`.
        Inline it: put its statements, without rewriting them, in place of that call, and delete the function.
        Leave `_sliding_window_deque` as it is.
      options:
        file_artifact: {paths: [more_itertools/recipes.py]}
        pyrefactor:
          type: Inline Method
          file: more_itertools/recipes.py
          target: _sliding_window_islice
          caller: sliding_window
