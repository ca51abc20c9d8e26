-- +goose Up
-- What a run's rates and sums need of a record, which is too large to read for them.
ALTER TABLE trials
    ADD COLUMN pair_key    text GENERATED ALWAYS AS (coalesce(nullif(record ->> 'pairKey', ''), record ->> 'taskKey')) STORED,
    ADD COLUMN always_open jsonb GENERATED ALWAYS AS (nullif(record -> 'alwaysOpen', 'null')) STORED,
    -- These two are the methods of result.Judgement that have their names.
    ADD COLUMN gates_answered boolean GENERATED ALWAYS AS (
        record @? '$.stages[*] ? (@.gate == true)'
        AND NOT record @? '$.stages[*] ? (@.gate == true && (
            (@.status != "passed" && @.status != "failed") || @.inconclusive == true
            || (@.outputs.type() == "object" && exists (@.outputs.*.type() ? (@ == "null")))))'
    ) STORED,
    ADD COLUMN no_tests boolean GENERATED ALWAYS AS (
        record @? '$.stages[*] ? (@.gate == true && @.inconclusive == true)'
        AND NOT record @? '$.stages[*] ? (@.gate == true && (@.status != "passed" || @.inconclusive == true) && !exists (@ ? (
            @.inconclusive == true && (@.outputs.scope == "whole" || @.id == "test_command" || @.id == "java_build")
            && @.outputs.testsCompared == 0 && @.outputs.testsFlaky == 0)))'
    ) STORED,
    -- The agent called the model, and the provider did not say what that used.
    ADD COLUMN lacks_tokens boolean GENERATED ALWAYS AS (record @? '$ ? (@.modelCalls > 0 && (@.tokensInput == null || @.tokensOutput == null))') STORED,
    ADD COLUMN lacks_cost   boolean GENERATED ALWAYS AS (record @? '$ ? (@.modelCalls > 0 && @.costUsd == null)') STORED;
