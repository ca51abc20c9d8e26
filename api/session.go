package api

import (
	"cmp"
	"context"
	"crypto/hmac"
	"crypto/rand"
	"crypto/sha256"
	"crypto/subtle"
	"encoding/hex"
	"fmt"
	"net/http"
	"strings"
	"sync/atomic"
	"time"

	"github.com/danielgtaylor/huma/v2"
)

// A browser cannot put a header on a download, so it trades the token for a cookie.
const (
	sessionPath   = "/api/session"
	sessionCookie = "assay_session"
)

// Session says whether the caller may use the API.
type Session struct {
	Required      bool `json:"required" doc:"The server has a token."`
	Authenticated bool `json:"authenticated"`
}

// SessionRequest signs a browser in.
type SessionRequest struct {
	Token string `json:"token" maxLength:"4096" doc:"The server's token, or the code in the link that assay serve printed."`
}

type sessionReply struct {
	Cookie http.Cookie `header:"Set-Cookie"`
	Body   Session
}

// SignInCode signs one browser in. A link holds it in place of the token, since
// links end up in histories and in the list of processes.
type SignInCode struct {
	Text    string
	expires time.Time
	used    atomic.Bool
}

// NewSignInCode returns a code that is good for a while.
func NewSignInCode(life time.Duration) *SignInCode {
	return &SignInCode{Text: rand.Text(), expires: time.Now().Add(life)}
}

func (c *SignInCode) redeem(text string) bool {
	return c != nil && same(text, c.Text) && time.Now().Before(c.expires) && !c.used.Swap(true)
}

// caller is what the guard has learnt of a request.
type caller struct {
	authenticated bool
	// browserKey is the dashboard's own secret, without which its cookie is void.
	// A browser sends a cookie to every port of a host, so also to the servers
	// of other users. The key is in the page's storage, which is per port.
	browserKey string
}

type callerKey struct{}

func callerOf(ctx context.Context) caller {
	c, _ := ctx.Value(callerKey{}).(caller)
	return c
}

func identify(r *http.Request, token string) caller {
	c := caller{browserKey: cmp.Or(r.Header.Get("Assay-Browser"), r.URL.Query().Get("browser"))}
	want := c.cookie(token)
	cookie, err := r.Cookie(want.Name)
	scheme, given, _ := strings.Cut(r.Header.Get("Authorization"), " ")
	c.authenticated = token == "" || (strings.EqualFold(scheme, "Bearer") && same(given, token)) ||
		(err == nil && same(cookie.Value, want.Value))
	return c
}

// cookie does not give the token away, and is void once that changes.
func (c caller) cookie(token string) http.Cookie {
	name := sessionCookie
	if c.browserKey != "" {
		// Or two servers on one host would sign each other out.
		name += fmt.Sprintf("_%.4x", sha256.Sum256([]byte(c.browserKey)))
	}
	mac := hmac.New(sha256.New, []byte(token))
	mac.Write([]byte(sessionCookie + c.browserKey))
	return http.Cookie{
		Name: name, Value: hex.EncodeToString(mac.Sum(nil)), Path: "/", MaxAge: 30 * 24 * 60 * 60, HttpOnly: true,
		SameSite: http.SameSiteStrictMode,
	}
}

func same(a, b string) bool { return subtle.ConstantTimeCompare([]byte(a), []byte(b)) == 1 }

func (s *server) addSession() {
	required := s.Token != ""
	route(s, operation("getSession", http.MethodGet, sessionPath, "Say whether a token is needed, and was given"),
		func(ctx context.Context, _ *struct{}) (Session, error) {
			return Session{required, callerOf(ctx).authenticated}, nil
		})
	huma.Register(s.api, operation("signIn", http.MethodPost, sessionPath, "Trade the server's token for a cookie"),
		func(ctx context.Context, in *struct{ Body SessionRequest }) (*sessionReply, error) {
			if required && !same(in.Body.Token, s.Token) && !s.SignIn.redeem(in.Body.Token) {
				return nil, huma.Error401Unauthorized("that is not the server's token, which assay token prints there")
			}
			return &sessionReply{callerOf(ctx).cookie(s.Token), Session{required, true}}, nil
		})
	huma.Register(s.api, operation("signOut", http.MethodDelete, sessionPath, "Drop the cookie"),
		func(ctx context.Context, _ *struct{}) (*sessionReply, error) {
			cookie := callerOf(ctx).cookie(s.Token)
			cookie.Value, cookie.MaxAge = "", -1
			return &sessionReply{cookie, Session{required, !required}}, nil
		})
}
