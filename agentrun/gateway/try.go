package gateway

import (
	"bufio"
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"net/http"
	"strings"
	"time"

	"assay/agentrun/gateway/wire"
)

// A try is how one request to the provider went.
type try struct {
	// status is 0 if no reply came.
	status int
	header http.Header
	stream bool
	// err is nil for a whole answer. body is the provider's own wording of it.
	err  *wire.Error
	body []byte
	// cause is why err is set.
	cause Cause
	// silent is set if the provider was given up on for saying nothing.
	silent bool
	// progressed is called for each event of a stream.
	progressed func()
}

func (t try) String() string {
	if t.status == 0 || t.status == http.StatusOK {
		return t.err.Message
	}
	return t.err.Error()
}

var (
	errSilent = errors.New("the provider did not answer")
	errDead   = errors.New("the provider did not answer or give any sign of life")
)

func (f *forwarder) try(ctx context.Context) (t try) {
	f.relay = f.request.Relay()
	ctx, cancel := context.WithCancelCause(ctx)
	defer cancel(nil)
	limit := f.opts.Timeouts.Silence
	if !f.request.Stream {
		limit *= 3
	}
	silence := time.AfterFunc(limit, func() { cancel(fmt.Errorf("%w for %s", errSilent, limit)) })
	defer silence.Stop()
	// Keep-alive comments show that it is there, but not that it is getting anywhere.
	stallLimit := 3 * f.opts.Timeouts.Silence
	stall := time.AfterFunc(stallLimit, func() { cancel(fmt.Errorf("%w for %s", errSilent, stallLimit)) })
	defer stall.Stop()
	t.progressed = func() { stall.Reset(stallLimit) }

	err := f.exchangeWithProvider(ctx, cancel, &t, func() { silence.Reset(limit) })
	if cause := context.Cause(ctx); err != nil && (errors.Is(cause, errSilent) || errors.Is(cause, errDead)) {
		err, t.silent = cause, true
	}
	if err != nil {
		t.err = &wire.Error{Status: http.StatusBadGateway, Message: withoutURL(err).Error()}
	}
	if t.err != nil {
		t.cause = t.classify(err)
		hide := redactor(f.opts.Key)
		t.err.Message, t.err.Code = hide(t.err.Message), hide(t.err.Code)
	}
	return t
}

// exchangeWithProvider returns an error of the transport. One that the provider states goes into t.
func (f *forwarder) exchangeWithProvider(
	ctx context.Context, cancel context.CancelCauseFunc, t *try, onRead func(),
) error {
	req, err := f.upstreamRequest(ctx)
	if err != nil {
		return err
	}
	stopProbe := f.probeLater(ctx, cancel)
	resp, err := f.client.Do(req)
	stopProbe()
	if err != nil {
		return err
	}
	defer resp.Body.Close()
	t.status, t.header = resp.StatusCode, resp.Header

	body := bufio.NewReader(activityReader{io.LimitReader(resp.Body, maxStreamBytes), onRead})
	t.stream = resp.StatusCode == http.StatusOK && isStream(resp.Header, body)
	if t.stream {
		if err := f.relayStream(body, t); err != nil || t.err != nil {
			return err
		}
		// Reading to the end lets the connection be used again, but is not worth a wait.
		defer time.AfterFunc(50*time.Millisecond, func() { cancel(nil) }).Stop()
		io.Copy(io.Discard, body) //nolint:errcheck // the answer is whole
		return nil
	}
	data, err := io.ReadAll(io.LimitReader(body, maxBodyBytes))
	if err != nil {
		return fmt.Errorf("read the provider's reply: %w", err)
	}
	t.body = bytes.TrimSpace([]byte(f.redact(string(data))))
	if resp.StatusCode != http.StatusOK {
		t.err = wire.ReadError(resp.StatusCode, t.body)
	} else {
		t.err = f.relay.Document(t.body)
	}
	return nil
}

// hide takes the key and the agent's secrets out of the provider's words.
func (f *forwarder) hide(text string) string {
	text = f.redact(text)
	if f.opts.Hide != nil {
		return f.opts.Hide(text)
	}
	return text
}

// isStream looks at the body too, since small servers label a stream as text or not at all.
func isStream(header http.Header, body *bufio.Reader) bool {
	start, _ := body.Peek(1)
	if len(start) == 0 || start[0] == '{' {
		return false
	}
	if strings.HasPrefix(header.Get("Content-Type"), "text/event-stream") {
		return true
	}
	start, _ = body.Peek(len("data:"))
	return string(start) == "data:" || string(start) == "event"
}

// maxOpening is how long a stream's first events are kept back for what follows them. An agent's own limits allow it.
const maxOpening = 30 * time.Second

func (f *forwarder) relayStream(body io.Reader, t *try) error {
	var broken error
	// A rate limit may follow the events that open a stream. The call can be tried again if the agent has none of them.
	var kept []byte
	start := time.Now()
	for event, err := range wire.Events(body, maxBodyBytes, f.redact) {
		broken = err
		if err != nil {
			break
		}
		if len(event.Data) > 0 {
			t.progressed()
		}
		out, failure := f.relay.Event(event)
		t.err = cmp.Or(failure, t.err)
		if t.err != nil {
			// Azure says that the response failed, and only then why.
			if t.err.Message == wire.Unexplained && t.err.Labels == "" {
				continue
			}
			// There will be no other try, and agents treat a failed stream otherwise than a refusal.
			if len(kept) > 0 && CauseOf(t.err) == CauseOutput {
				f.send(kept)
			}
			return nil
		}
		kept = append(kept, out...)
		if len(kept) > 0 && (f.streaming || !event.Opens() || time.Since(start) > maxOpening) {
			f.send(kept)
			kept = kept[:0]
		}
		if f.relay.Over() {
			break
		}
	}
	if t.err != nil {
		return nil
	}
	if f.relay.Finished() {
		if len(kept) > 0 {
			f.send(kept)
		}
		return nil
	}
	// opencode asks again only after certain words, such as the first two.
	return errors.Join(errors.New("connection lost: the provider's stream ended before its answer did"), broken)
}

// probeLater tells a dead provider from a slow one. A local model may read a prompt for
// minutes without a byte, but its server still answers other requests, if only with 404.
func (f *forwarder) probeLater(ctx context.Context, giveUp context.CancelCauseFunc) (stop func()) {
	ctx, cancel := context.WithCancel(ctx)
	limit := f.opts.Timeouts.Probe
	timer := time.AfterFunc(limit, func() {
		probe, done := context.WithTimeout(ctx, limit)
		defer done()
		req, err := f.opts.request(probe, http.MethodGet, "/", nil)
		if err != nil {
			return
		}
		if resp, err := f.client.Do(req); err == nil {
			resp.Body.Close()
		} else if ctx.Err() == nil && probe.Err() != nil {
			giveUp(fmt.Errorf("%w in %s", errDead, 2*limit))
		}
	})
	return func() {
		timer.Stop()
		cancel()
	}
}

// An activityReader calls onRead after each read, so that a slow reply does not time out as a silent one.
type activityReader struct {
	io.Reader
	onRead func()
}

func (l activityReader) Read(p []byte) (int, error) {
	n, err := l.Reader.Read(p)
	l.onRead()
	return n, err
}
