package sdk

import (
	"bytes"
	"context"
	"encoding/json"
	"fmt"
	"io"
)

// Module is a plugin's module written in Go. What it writes to log becomes the
// stage's log.
type Module func(ctx context.Context, req Request, log io.Writer) (Response, error)

// Serve answers one request with m. A module's main function calls it with
// stdin, stdout and stderr.
func Serve(ctx context.Context, m Module, in io.Reader, out, log io.Writer) error {
	var req Request
	if err := json.NewDecoder(in).Decode(&req); err != nil {
		return fmt.Errorf("read request: %w", err)
	}
	if req.Protocol != Version {
		return fmt.Errorf("request has protocol %d; this module speaks %d", req.Protocol, Version)
	}
	resp, err := m(ctx, req, log)
	if err != nil {
		resp = Response{Error: err.Error()}
	}
	resp.Protocol = Version
	return json.NewEncoder(out).Encode(resp)
}

// Decode fills the struct v from the options, and refuses names that v lacks.
func (o Options) Decode(v any) error {
	data, err := json.Marshal(o)
	if err != nil {
		return fmt.Errorf("read options: %w", err)
	}
	dec := json.NewDecoder(bytes.NewReader(data))
	dec.DisallowUnknownFields()
	if err := dec.Decode(v); err != nil {
		return fmt.Errorf("read options: %w", err)
	}
	return nil
}
