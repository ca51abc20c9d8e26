package artifacts

import (
	"context"
	"crypto/tls"
	"errors"
	"io"
	"net"
	"net/http"
	"net/url"

	"github.com/minio/minio-go/v7"
)

// Away reports whether an error means that the object store cannot be reached
// for now, as opposed to a refusal that would be the same next time.
func Away(err error) bool {
	if answer, ok := errors.AsType[minio.ErrorResponse](err); ok {
		return answer.StatusCode >= http.StatusInternalServerError || answer.StatusCode == http.StatusTooManyRequests
	}
	// The client reports a connection that was closed with an error of no type.
	if request, ok := errors.AsType[*url.Error](err); ok && request.Op != "parse" {
		_, untrusted := errors.AsType[*tls.CertificateVerificationError](err)
		_, dialled := errors.AsType[*net.OpError](err)
		return !untrusted && !errors.Is(err, http.ErrSchemeMismatch) && (!dialled || Unreachable(err))
	}
	return Unreachable(err)
}

// Unreachable reports whether a connection could not be made, or broke. A name
// that is not found counts too: a container has none while it restarts.
func Unreachable(err error) bool {
	if op, ok := errors.AsType[*net.OpError](err); ok {
		return op.Op != "remote error" // a refusal in TLS
	}
	_, unknown := errors.AsType[*net.DNSError](err)
	return unknown || errors.Is(err, io.EOF) || errors.Is(err, io.ErrUnexpectedEOF) ||
		errors.Is(err, context.DeadlineExceeded)
}
