#!/bin/sh
# Runs the benchmarks, or those whose names match $1. Each has a process of its
# own, so that a peak of memory is its own too. NeededFilesWithModels is left
# out, since it takes two hours.
set -u
only=${1:-}
e2e=./cmd/assay/e2e
failed='' lacking=''

# bench PACKAGE NAME TIMES [the VARIABLE that names its data]
bench() {
    echo "$2" | grep -Eq -e "$only" || return 0
    if [ $# -gt 3 ] && [ -z "$(printenv "$4")" ]; then
        lacking="$lacking $2 ($4)"
        return 0
    fi
    printf '\n== %s\n' "$2"
    go test -run '^$' -bench "^Benchmark$2\$" -benchtime "$3x" -timeout 240m "$1" || failed="$failed $2"
}

bench $e2e Overhead 3
bench $e2e QueueLength 2
bench $e2e WarmStart 5
bench $e2e Memory 2
bench $e2e Recovery 1
bench ./agentrun/gateway FirstByte 300
bench $e2e StoredTrials 3
bench $e2e ArchiveMemory 1
bench $e2e Dashboard 1
bench ./plugins/benchmarks/swe-refactor Load 3
bench $e2e JavaVerdict 2 SWEREFACTOR
bench $e2e JavaSelection 1 SWEREFACTOR
bench $e2e PythonVerdict 1 REFACTORBENCH
bench $e2e Behaviour 1
bench ./rag ChunkAndBM25 1 REFACTORBENCH
bench ./rag CPythonParse 1 REFACTORBENCH
bench ./rag Ablation 1 REFACTORBENCH
bench ./rag NeededFilesByText 1 REFACTORBENCH
bench ./rag Django 5 REFACTORBENCH
bench $e2e EightWorkers 1
bench $e2e Audit 1 REFACTORBENCH

[ -z "$lacking" ] || printf '\nNot measured, for want of the data in brackets (see docs/performance.md):%s\n' "$lacking"
[ -z "$failed" ] || { printf '\nFailed:%s\n' "$failed"; exit 1; }
