-- A revision is a digest of the stored value. No value has the revision 'none'.

-- name: Override :one
SELECT value, left(encode(sha256(convert_to(value::text, 'UTF8')), 'hex'), 16) AS revision
FROM overrides WHERE key = @key;

-- name: SaveOverride :execrows
-- Given a revision, it writes only if that is still the current one.
INSERT INTO overrides (key, value)
SELECT @key::text, @value::jsonb
WHERE coalesce(sqlc.narg(revision)::text, 'none') = 'none' OR EXISTS (SELECT FROM overrides o WHERE o.key = @key)
ON CONFLICT (key) DO UPDATE SET value = excluded.value
WHERE sqlc.narg(revision) IS NULL
    OR sqlc.narg(revision) = left(encode(sha256(convert_to(overrides.value::text, 'UTF8')), 'hex'), 16);
