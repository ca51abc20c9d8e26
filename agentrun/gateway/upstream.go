package gateway

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net"
	"net/http"
	"net/url"
	"slices"
	"strings"
	"time"

	"assay/agentrun/gateway/wire"
	"assay/plugins/sdk"
)

func (u Upstream) newClient() *http.Client {
	const connect = 10 * time.Second
	var transport http.RoundTripper = &http.Transport{
		Proxy: http.ProxyFromEnvironment, DialContext: (&net.Dialer{Timeout: connect}).DialContext,
		TLSHandshakeTimeout: connect, ForceAttemptHTTP2: true, MaxIdleConnsPerHost: 8, IdleConnTimeout: time.Minute,
	}
	if u.Wrap != nil {
		transport = u.Wrap(transport)
	}
	return &http.Client{
		Transport: transport,
		// Following a redirect could hand the prompt to another host.
		CheckRedirect: func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse },
	}
}

func (u Upstream) request(ctx context.Context, method, path string, body io.Reader) (*http.Request, error) {
	base, query, _ := strings.Cut(u.BaseURL, "?")
	req, err := http.NewRequestWithContext(ctx, method, strings.TrimRight(base, "/")+path, body)
	if err != nil {
		return nil, err
	}
	req.URL.RawQuery = query
	u.authorize(req.Header, path == paths[sdk.WireMessages])
	return req, nil
}

// authorize puts the key in the one header that the provider names: Anthropic refuses a request with two.
func (u Upstream) authorize(h http.Header, isMessages bool) {
	if isMessages || u.speaksOnlyMessages() {
		h.Set("Anthropic-Version", "2023-06-01")
	}
	own := profiles[u.Dialect].keyHeader
	switch {
	case u.Key == "":
	// A token of Microsoft Entra's is a JWT, and no key.
	case own != "" && !strings.HasPrefix(u.Key, "eyJ"):
		h.Set(own, u.Key)
	default:
		h.Set("Authorization", "Bearer "+u.Key)
		// Other servers of Messages take one of the two, and nothing says which.
		if u.Dialect == Plain && h.Get("Anthropic-Version") != "" {
			h.Set("X-Api-Key", u.Key)
		}
	}
}

func (u Upstream) speaksOnlyMessages() bool {
	return u.Dialect == Anthropic || slices.Equal(u.Wires, []sdk.Wire{sdk.WireMessages})
}

// formatHeaders are the agent's headers that say how to read its request.
var formatHeaders = []string{
	"Anthropic-Version", "Anthropic-Beta", "Openai-Beta", "X-Openai-Internal-Codex-Responses-Lite",
}

func (f *forwarder) upstreamRequest(ctx context.Context) (*http.Request, error) {
	req, err := f.opts.request(ctx, http.MethodPost, paths[f.to], bytes.NewReader(f.body))
	if err != nil {
		return nil, err
	}
	req.Header.Set("Content-Type", "application/json")
	req.Header.Set("User-Agent", cmp.Or(f.header.Get("User-Agent"), "assay"))
	for _, name := range formatHeaders {
		if values := f.header[name]; len(values) > 0 && !f.Translated {
			req.Header[name] = values
		}
	}
	if f.opts.Dialect == OpenRouter {
		// Its reply then names the host, in every format.
		req.Header.Set("X-OpenRouter-Metadata", "enabled")
	}
	return req, nil
}

// withoutURL drops the address from a transport's error, since its query may hold a secret.
func withoutURL(err error) error {
	if e, ok := errors.AsType[*url.Error](err); ok {
		return e.Err
	}
	return err
}

// fetch returns the body of a reply with the status 200. An error has the key hidden, but that body does not.
func (u Upstream) fetch(req *http.Request) ([]byte, error) {
	client := u.newClient()
	defer client.CloseIdleConnections()
	resp, err := client.Do(req)
	if err != nil {
		return nil, err
	}
	defer resp.Body.Close()
	body, err := io.ReadAll(io.LimitReader(resp.Body, maxBodyBytes))
	if err != nil {
		return nil, err
	}
	if resp.StatusCode != http.StatusOK {
		return nil, wire.ReadError(resp.StatusCode, []byte(redactor(u.Key)(string(body))))
	}
	return body, nil
}

// Models returns the ids in the provider's model list, sorted.
func Models(ctx context.Context, u Upstream) ([]string, error) {
	ids, err := u.models(ctx)
	if err != nil {
		// Not wrapped: the cause may hold the key.
		return nil, errors.New(redactor(u.Key)(fmt.Sprintf("list the models of %s: %v", u.Provider, withoutURL(err))))
	}
	slices.Sort(ids)
	return slices.Compact(ids), nil
}

func (u Upstream) models(ctx context.Context) ([]string, error) {
	ctx, cancel := context.WithTimeout(ctx, 30*time.Second)
	defer cancel()
	req, err := u.request(ctx, http.MethodGet, "/models", nil)
	if err != nil {
		return nil, err
	}
	if u.speaksOnlyMessages() {
		req.URL.RawQuery = strings.TrimPrefix(req.URL.RawQuery+"&limit=1000", "&")
	}
	body, err := u.fetch(req)
	if err != nil {
		return nil, err
	}
	body = []byte(redactor(u.Key)(string(body)))
	// Together sends the bare list, and Ollama a null one if it has no models.
	var wrapped struct{ Data json.RawMessage }
	if json.Unmarshal(body, &wrapped) == nil {
		body = wrapped.Data
	}
	var models []struct{ ID string }
	if json.Unmarshal(body, &models) != nil {
		return nil, errors.New("the reply is not a list of models")
	}
	ids := []string{}
	for _, m := range models {
		if m.ID != "" {
			ids = append(ids, strings.TrimPrefix(m.ID, profiles[u.Dialect].listPrefix))
		}
	}
	return ids, nil
}
