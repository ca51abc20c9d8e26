package ollama

import (
	"context"
	"errors"
	"fmt"
	"net"
	"net/http"
	"net/url"
	"os"
	"strings"
	"syscall"
	"time"

	"github.com/ollama/ollama/api"
	"github.com/ollama/ollama/types/model"
)

// queryLimit bounds a question that takes Ollama no work.
const queryLimit = time.Minute

// ErrKey is wrapped by the error of a request that a proxy in front of Ollama did not let through.
var ErrKey = errors.New("access is refused")

// Server is an Ollama: the one at URL, unless Own is set.
type Server struct {
	// URL may end in /v1, as a provider's does. Key is for a proxy in front of it.
	URL, Key string
	Own      *Own
}

// Or returns the given server, or Assay's own if that is a port of this machine on which nothing listens.
// Another machine that is away is not replaced: it has the models and the GPU.
func (o *Own) Or(ctx context.Context, given Server) Server {
	if u, err := url.Parse(given.URL); err == nil && given.isLocal() && u.Port() != "" {
		conn, err := (&net.Dialer{Timeout: queryLimit}).DialContext(ctx, "tcp", u.Host)
		if err == nil {
			conn.Close()
		} else if errors.Is(err, syscall.ECONNREFUSED) || errors.Is(err, syscall.EADDRNOTAVAIL) {
			return Server{Own: o}
		}
	}
	return given
}

func (s Server) isLocal() bool {
	u, err := url.Parse(s.URL)
	return s.Own != nil || err == nil && (u.Hostname() == "localhost" || net.ParseIP(u.Hostname()).IsLoopback())
}

// Address is the root of its native API. Assay's own is started for this.
func (s Server) Address(ctx context.Context) (*url.URL, error) {
	if s.Own != nil {
		return s.Own.address(ctx)
	}
	u, err := url.Parse(s.URL)
	if err != nil {
		return nil, errors.New("the address of Ollama is no URL")
	}
	u.Path = strings.TrimSuffix(strings.TrimRight(u.Path, "/"), "/v1")
	return u, nil
}

// Client speaks its native API.
func (s Server) Client(ctx context.Context) (*api.Client, error) {
	address, err := s.Address(ctx)
	if err != nil {
		return nil, err
	}
	// The client's errors quote its address, and so must not know these.
	query := address.RawQuery
	public := &url.URL{Scheme: address.Scheme, Host: address.Host, Path: address.Path}
	return api.NewClient(public, &http.Client{Transport: roundTripper(func(req *http.Request) (*http.Response, error) {
		if req.URL.Host == address.Host {
			req = req.Clone(req.Context())
			req.URL.RawQuery = query
			if s.Key != "" {
				req.Header.Set("Authorization", "Bearer "+s.Key)
			} else if password, given := address.User.Password(); given {
				req.SetBasicAuth(address.User.Username(), password)
			}
		}
		resp, err := http.DefaultTransport.RoundTrip(req)
		// Ollama asks for no key, so these are a proxy's words, which may quote it.
		if err == nil && (resp.StatusCode == http.StatusUnauthorized || resp.StatusCode == http.StatusForbidden) {
			resp.Body.Close()
			return nil, fmt.Errorf("%w (%d %s)", ErrKey, resp.StatusCode, http.StatusText(resp.StatusCode))
		}
		return resp, err
	})}), nil
}

type roundTripper func(*http.Request) (*http.Response, error)

func (f roundTripper) RoundTrip(req *http.Request) (*http.Response, error) { return f(req) }

// Version also shows that it answers.
func (s Server) Version(ctx context.Context) (string, error) {
	client, err := s.Client(ctx)
	if err != nil {
		return "", err
	}
	ctx, cancel := context.WithTimeout(ctx, queryLimit)
	defer cancel()
	version, err := client.Version(ctx)
	if err == nil && version == "" {
		err = errors.New("it names no version")
	}
	if err != nil {
		return "", fmt.Errorf("reach Ollama: %w", err)
	}
	return version, nil
}

// List returns the models that it has. Assay's own has none before it is installed.
func (s Server) List(ctx context.Context) ([]api.ListModelResponse, error) {
	client, err := s.Client(ctx)
	if errors.Is(err, os.ErrNotExist) {
		return nil, nil
	} else if err != nil {
		return nil, err
	}
	ctx, cancel := context.WithTimeout(ctx, queryLimit)
	defer cancel()
	list, err := client.List(ctx)
	if err != nil {
		return nil, fmt.Errorf("ask Ollama for its models: %w", err)
	}
	return list.Models, nil
}

func sameName(a, b string) bool {
	return strings.EqualFold(model.ParseName(a).String(), model.ParseName(b).String())
}

// Digest names the weights, template and parameters that it has under a name. It is "" if there are none.
func (s Server) Digest(ctx context.Context, name string) (string, error) {
	list, err := s.List(ctx)
	for _, have := range list {
		if sameName(have.Name, name) {
			return have.Digest, nil
		}
	}
	return "", err
}
