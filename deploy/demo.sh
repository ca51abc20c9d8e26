#!/bin/sh
# Shows the two verdicts coming apart, with no key and no model.
set -eu
assay=bin/assay

step() { printf '\n== %s\n\n' "$1"; }

step "Provisioning pyrefactor-live: two real Python projects, and the programs to test them"
$assay provision pyrefactor-live

step "The reference solutions: performed and preserved"
$assay run --benchmark pyrefactor-live --agent oracle

step "A change that keeps every test green, but is not the refactoring: preserved, not performed"
$assay run --benchmark pyrefactor-live --agent command --command '
for file in toolz/dicttoolz.py toolz/functoolz.py more_itertools/more.py more_itertools/recipes.py; do
    [ ! -f "$file" ] || printf "\n\ndef _helper():\n    return None\n" >> "$file"
done'

step "Next"
cat <<TEXT
See how each changed line of a trial was accounted for, by its id in the tables above:

    $assay diff TRIAL

Run a real agent. Put a key into .env, such as OPENROUTER_API_KEY=..., and name any model of that provider:

    $assay run --benchmark pyrefactor-live --agent copilot --provider openrouter --model MODEL

See the runs in a browser, at the link that this prints:

    $assay serve
TEXT
