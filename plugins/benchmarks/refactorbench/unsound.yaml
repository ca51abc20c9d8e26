# The tasks whose hidden test a right patch cannot be expected to pass, with the reason. Each holds for all three modes.
celery/annotation-utils: >-
  The hidden test demands broken code. It looks for the text __all__ = ('resolve_all'), which is a string and makes
  import * fail, and rejects the tuple ('resolve_all',).
django/add-log-parameter-get-resolver: >-
  The hidden test contradicts the instruction. Every call of get_resolver is to turn logging off, but the test wants
  those in seven files under django/ to pass True.
django/add-log-parameter-resolve-error-handler: >-
  The hidden test contradicts the instruction. Logging is to be off, and the base and descriptive prompts have every
  call pass false, but the test wants the calls to pass log=True.
salt/exactly-n-boto-mod: >-
  The hidden test contradicts the instruction. It wants wrappers that call the alias imported_exactly_one, which no
  prompt names. The base and descriptive prompts say imported_exactly_1, and the latter has the definitions removed.
