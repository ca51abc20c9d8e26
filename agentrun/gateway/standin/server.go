package standin

import (
	"cmp"
	"encoding/json"
	"fmt"
	"io"
	"maps"
	"net/http"
	"net/http/httptest"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/tidwall/gjson"

	"assay/agentrun/gateway/scripted"
)

// Key is the only key that a stand-in takes.
const Key = "sk-standin-4f9c2b7e1d8a6035"

// Server is a provider's [http.Handler].
type Server struct {
	Provider Provider
	Model    *scripted.Model
	// URL is the base URL, once [Start] has set it.
	URL string

	mu      sync.Mutex
	count   int
	calls   []*Call
	failure func(*Call) Fault
}

// New makes a stand-in whose answers come from a model.
func New(p Provider, m *scripted.Model) *Server { return &Server{Provider: p, Model: m} }

// Start serves a stand-in on the loopback until the test ends.
func Start(t testing.TB, p Provider, m *scripted.Model) *Server {
	s := New(p, m)
	listener := httptest.NewServer(s)
	t.Cleanup(listener.Close)
	s.URL = listener.URL + p.Base
	return s
}

// FailWhen has pick choose a fault, or "", for each call that would be accepted. It may set the call's Wait, which is
// one second otherwise. It runs for one call at a time, and must not use the server.
func (s *Server) FailWhen(pick func(*Call) Fault) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.failure = pick
}

// Fail fails the next calls. A negative number of times means all of them.
func (s *Server) Fail(fault Fault, times int) {
	s.FailWhen(func(*Call) Fault {
		if times == 0 {
			return ""
		}
		times--
		return fault
	})
}

// FailFor fails every call for a time from the next one on. A rate limit names the time that is left.
func (s *Server) FailFor(fault Fault, d time.Duration) {
	end := sync.OnceValue(func() time.Time { return time.Now().Add(d) })
	s.FailWhen(func(c *Call) Fault {
		c.Wait = time.Until(end())
		if c.Wait <= 0 {
			return ""
		}
		return fault
	})
}

// Accepted returns the calls that the model answered.
func (s *Server) Accepted() []*Call { return s.where(func(c *Call) bool { return c.Reply != nil }) }

// Refused returns the calls that got an error.
func (s *Server) Refused() []*Call { return s.where(func(c *Call) bool { return c.Refusal != nil }) }

// Forgetful returns the accepted calls that have an earlier tool call, but not the signature that came with it.
// Some providers ask for it back, and yet take a request without it: the model then goes on without its reasoning.
func (s *Server) Forgetful() []*Call {
	return slices.DeleteFunc(s.Accepted(), func(c *Call) bool {
		for _, m := range c.Request.Messages {
			for _, t := range m.ToolCalls {
				if old := c.Earlier(t.ID); old != nil && !strings.Contains(c.Body.Raw, old.Signature) {
					return false
				}
			}
		}
		return true
	})
}

func (s *Server) where(keep func(*Call) bool) []*Call {
	s.mu.Lock()
	defer s.mu.Unlock()
	return slices.DeleteFunc(slices.Clone(s.calls), func(c *Call) bool { return !keep(c) })
}

// Totals sums what the provider would bill. It differs from the model's own totals where the provider cached nothing.
func (s *Server) Totals() (sum scripted.Usage) {
	for _, c := range s.Accepted() {
		u := c.Reply.Usage
		sum.Input, sum.Cached = sum.Input+u.Input, sum.Cached+u.Cached
		sum.Output, sum.Reasoning = sum.Output+u.Output, sum.Reasoning+u.Reasoning
	}
	return sum
}

func (s *Server) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	body, err := io.ReadAll(r.Body)
	if err != nil {
		return // the client left
	}
	c := &Call{URL: r.URL, Header: r.Header, Body: gjson.ParseBytes(body), Wait: time.Second, server: s}
	s.mu.Lock()
	s.count++
	c.Number = s.count
	s.mu.Unlock()

	status, streamed := http.StatusOK, false
	var events []Event
	if page := s.page(r); page != nil {
		events = s.get(c, page)
	} else if s.admit(c, r.Method, body) {
		events, streamed = s.answer(c), c.Stream
	}
	if c.Reply != nil {
		maps.Copy(w.Header(), c.Reply.Header)
	}
	if refusal := c.Refusal; refusal != nil {
		maps.Copy(w.Header(), refusal.Header)
		status, events, streamed = refusal.Status, refusal.Events, refusal.Events != nil
		if !streamed {
			events = []Event{document(refusal.Body)}
		}
	}
	for _, e := range events {
		if data := e.payload(); json.Valid(data) {
			c.Sent = append(c.Sent, data)
		}
	}
	// The record comes first, so that it is there when the client has its reply.
	s.mu.Lock()
	s.calls = append(s.calls, c)
	s.mu.Unlock()
	send(w, status, streamed, events)
}

func (s *Server) listPath() string { return s.Provider.Base + "/models" }

// page is what a GET asks for, or nil.
func (s *Server) page(r *http.Request) any {
	switch {
	case r.Method != http.MethodGet:
		return nil
	case r.URL.Path == s.listPath():
		return s.Provider.List(s.Provider.Models)
	}
	return s.Provider.Pages[r.URL.Path]
}

func (s *Server) get(c *Call, page any) []Event {
	p := s.Provider
	if c.URL.Path == s.listPath() && !p.PublicList && p.Key(c) != Key {
		s.fault(c, WrongKey)
	} else if p.CheckGet != nil {
		c.refuse("GET", p.CheckGet(c))
	}
	return []Event{document(page)}
}

// admit reads a call, and refuses it if the provider would.
func (s *Server) admit(c *Call, method string, body []byte) bool {
	p := s.Provider
	c.Wire, c.Stream, c.Model.ID = p.Routes[c.URL.Path], c.Get("stream").Bool(), c.Get("model").Str
	known := slices.IndexFunc(p.Models, func(m Model) bool { return m.ID == c.Model.ID })
	switch {
	case c.Wire == "" || method != http.MethodPost:
		return c.refuse("route",
			p.Error(c, http.StatusNotFound, fmt.Sprintf("Invalid URL (%s %s)", method, c.URL.Path)))
	case p.Key(c) != Key:
		return s.fault(c, WrongKey)
	case !json.Valid(body) || !c.Body.IsObject():
		return c.refuse("JSON", p.Error(c, http.StatusBadRequest, "The request body is not valid JSON."))
	case known < 0:
		return s.fault(c, UnknownModel)
	}
	c.Model = p.Models[known]
	err := c.decode()
	for _, rule := range p.Rules {
		if rule.Wire != "" && rule.Wire != c.Wire {
			continue
		}
		if refusal := rule.Check(c); refusal != nil {
			return c.refuse(rule.Name, refusal)
		}
	}
	if err != nil {
		return c.refuse("types", p.Error(c, http.StatusBadRequest, err.Error()))
	}
	if c.Model.NoTools && len(c.Request.Tools) > 0 {
		return s.fault(c, NoTools)
	}
	if fault := s.picked(c); fault != "" {
		return s.fault(c, fault)
	}
	return true
}

func (s *Server) picked(c *Call) Fault {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.failure == nil {
		return ""
	}
	return s.failure(c)
}

func (c *Call) refuse(cause string, refusal *Refusal) bool {
	c.Cause, c.Refusal = cause, refusal
	return false
}

func (s *Server) fault(c *Call, fault Fault) bool {
	var refusal *Refusal
	if c.Stream {
		refusal = s.Provider.Refuse(c, fault)
	}
	if refusal == nil {
		refusal = s.Provider.Refuse(c, cmp.Or(unstreamed[fault], fault))
	}
	if refusal == nil {
		panic(fmt.Sprintf("the stand-in for %s has no %s", s.Provider.Name, fault))
	}
	return c.refuse(string(fault), refusal)
}

func (s *Server) answer(c *Call) []Event {
	p := s.Provider
	answer := s.Model.Respond(c.Request)
	if answer.Status != 0 {
		c.refuse("script", p.Error(c, answer.Status, answer.Text))
		return nil
	}
	c.Reply = newReply(c, answer)
	if p.Prepare != nil {
		p.Prepare(c, c.Reply)
	}
	usage := c.Wire.Usage(c.Reply.Usage)
	if p.Usage != nil {
		usage = p.Usage(c, c.Reply.Usage)
	}
	events := codecs[c.Wire].encode(c, usage)
	if p.Finish != nil {
		events = p.Finish(c, events)
	}
	return events
}
