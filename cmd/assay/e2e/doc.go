// Package e2e tests and measures the built binary as its users run it, on real
// Postgres, MinIO and bubblewrap.
package e2e
