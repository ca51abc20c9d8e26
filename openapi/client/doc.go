// Package client is the Go client for Assay's HTTP API, generated from the
// OpenAPI document. It is a supported Go package: a program written against it
// keeps working with later releases.
package client
