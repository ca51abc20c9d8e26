package agentrun

import (
	"cmp"
	"context"
	"io"
	"net"
	"net/http"
	"net/http/httputil"
	"slices"
	"strings"
	"sync"

	"assay/plugins/sdk"
)

// maxLoggedHosts keeps an agent that tries address after address from filling the log.
const maxLoggedHosts = 200

// egress is an HTTP proxy to the hosts that an agent's manifest names.
type egress struct {
	ctx     context.Context
	allowed []string
	events  *eventLog

	mu     sync.Mutex
	logged map[string]bool
}

func (e *egress) allow(host, port string) bool {
	address := strings.ToLower(net.JoinHostPort(host, port))
	ok := slices.ContainsFunc(e.allowed, func(entry string) bool {
		return strings.EqualFold(entry, address) || (strings.EqualFold(entry, host) && (port == "443" || port == "80"))
	})
	e.mu.Lock()
	defer e.mu.Unlock()
	if !e.logged[address] && (ok || len(e.logged) < maxLoggedHosts) {
		e.logged[address] = true
		// Redact first: once it is in lower case or cut short, a secret would no longer be recognised.
		shown := strings.ToLower(e.events.secrets.Replace(net.JoinHostPort(host, port)))
		e.events.add(sdk.EventNetwork, map[string]any{"host": shown[:min(len(shown), 300)], "allowed": ok})
	}
	return ok
}

func (e *egress) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	port := cmp.Or(r.URL.Port(), "80")
	if (r.Method != http.MethodConnect && r.URL.Scheme != "http") || !e.allow(r.URL.Hostname(), port) {
		http.Error(w, "assay: this host is not in the agent's manifest", http.StatusForbidden)
		return
	}
	if r.Method != http.MethodConnect {
		(&httputil.ReverseProxy{
			Rewrite:   func(*httputil.ProxyRequest) {},
			Transport: &http.Transport{DisableKeepAlives: true},
			ErrorHandler: func(w http.ResponseWriter, _ *http.Request, err error) {
				http.Error(w, err.Error(), http.StatusBadGateway)
			},
		}).ServeHTTP(w, r)
		return
	}

	outside, err := (&net.Dialer{}).DialContext(r.Context(), "tcp", net.JoinHostPort(r.URL.Hostname(), port))
	if err != nil {
		http.Error(w, err.Error(), http.StatusBadGateway)
		return
	}
	defer outside.Close()
	inside, buffered, err := http.NewResponseController(w).Hijack()
	if err != nil {
		return
	}
	defer inside.Close()
	defer context.AfterFunc(e.ctx, func() { outside.Close() })()
	io.WriteString(inside, "HTTP/1.1 200 Connected\r\n\r\n") //nolint:errcheck // either side may hang up
	go func() {
		io.Copy(outside, buffered)          //nolint:errcheck // the same
		outside.(*net.TCPConn).CloseWrite() //nolint:errcheck // the same
	}()
	io.Copy(inside, outside) //nolint:errcheck // the same
}
