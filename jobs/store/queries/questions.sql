-- name: Ask :exec
WITH asked AS (INSERT INTO questions (id, trial_id, question) VALUES (@id, @trial_id, @question))
SELECT pg_notify('assay_run', @topic::text);

-- name: TakeQuestions :many
UPDATE questions SET taken = true WHERE trial_id = @trial_id AND NOT taken RETURNING id, question;

-- name: SaveAnswer :exec
WITH answered AS (UPDATE questions SET answer = @answer WHERE id = @id)
SELECT pg_notify('assay_run', @topic::text);

-- name: Answer :one
SELECT q.answer, (t.epoch = @epoch AND coalesce(t.lease_expires_at > now(), false))::boolean AS leased
FROM questions q JOIN trials t ON t.id = q.trial_id WHERE q.id = @id;

-- name: DeleteQuestion :exec
-- Also those whose askers were killed.
DELETE FROM questions WHERE id = @id OR asked_at < now() - interval '10 minutes';
