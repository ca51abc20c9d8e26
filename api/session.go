package api

import (
	"context"
	"crypto/hmac"
	"crypto/sha256"
	"crypto/subtle"
	"encoding/hex"
	"net/http"
	"strings"

	"github.com/danielgtaylor/huma/v2"
)

// A browser cannot put a header on an event stream or a download, so it trades
// the token for a cookie.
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
	Token string `json:"token" maxLength:"4096"`
}

type sessionReply struct {
	Cookie http.Cookie `header:"Set-Cookie"`
	Body   Session
}

type authenticatedKey struct{}

// sessionOf does not give the token away, and is void once that changes.
func sessionOf(token string) string {
	mac := hmac.New(sha256.New, []byte(token))
	mac.Write([]byte(sessionCookie))
	return hex.EncodeToString(mac.Sum(nil))
}

func same(a, b string) bool { return subtle.ConstantTimeCompare([]byte(a), []byte(b)) == 1 }

func authenticated(r *http.Request, token string) bool {
	cookie, err := r.Cookie(sessionCookie)
	scheme, given, _ := strings.Cut(r.Header.Get("Authorization"), " ")
	return token == "" || (strings.EqualFold(scheme, "Bearer") && same(given, token)) || (err == nil && same(cookie.Value, sessionOf(token)))
}

func (s *server) addSession() {
	reply := func(value string, maxAge int, in bool) *sessionReply {
		cookie := http.Cookie{Name: sessionCookie, Value: value, Path: "/", MaxAge: maxAge, HttpOnly: true, SameSite: http.SameSiteStrictMode}
		return &sessionReply{cookie, Session{s.Token != "", in}}
	}
	route(s, operation("getSession", http.MethodGet, sessionPath, "Say whether a token is needed, and was given"),
		func(ctx context.Context, _ *struct{}) (Session, error) {
			return Session{s.Token != "", ctx.Value(authenticatedKey{}) == true}, nil
		})
	huma.Register(s.api, operation("signIn", http.MethodPost, sessionPath, "Trade the server's token for a cookie"),
		func(_ context.Context, in *struct{ Body SessionRequest }) (*sessionReply, error) {
			if s.Token != "" && !same(in.Body.Token, s.Token) {
				return nil, huma.Error401Unauthorized("that is not the server's ASSAY_TOKEN")
			}
			return reply(sessionOf(s.Token), 30*24*60*60, true), nil
		})
	huma.Register(s.api, operation("signOut", http.MethodDelete, sessionPath, "Drop the cookie"),
		func(context.Context, *struct{}) (*sessionReply, error) { return reply("", -1, s.Token == ""), nil })
}
