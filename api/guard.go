package api

import (
	"context"
	"fmt"
	"net"
	"net/http"
	"net/url"
	"strings"
)

// guard keeps web pages, and strangers, from starting runs. A page can send a
// request to loopback under its own Origin, or under its own Host by
// rebinding its name.
func guard(opts Options, next http.Handler) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		w.Header().Set("X-Content-Type-Options", "nosniff")
		origin := r.Header.Get("Origin")
		from, err := url.Parse(origin)
		who, site := identify(r, opts.Token), r.Header.Get("Sec-Fetch-Site")
		// The health checks, and the dashboard's own files.
		open := isPage(r)
		switch {
		case origin != "" && (err != nil || !strings.EqualFold(from.Host, r.Host)):
			writeProblem(w, http.StatusForbidden, fmt.Sprintf("requests from the origin %.100q are refused", origin))
		// An image or a link sends no Origin.
		case !open && (site == "cross-site" || site == "same-site"):
			writeProblem(w, http.StatusForbidden, "requests from another site are refused")
		case !opts.AnyHost && !IsLoopback((&url.URL{Host: r.Host}).Hostname()):
			writeProblem(w, http.StatusForbidden, fmt.Sprintf(
				"requests for the host %.100q are refused; use localhost, or set ASSAY_TOKEN on the server", r.Host))
		case !who.authenticated && !open && r.URL.Path != sessionPath:
			w.Header().Set("WWW-Authenticate", "Bearer")
			writeProblem(w, http.StatusUnauthorized, "send the server's token, which assay token prints there, as "+
				"the bearer token; commands take it from ASSAY_TOKEN")
		default:
			next.ServeHTTP(w, r.WithContext(context.WithValue(r.Context(), callerKey{}, who)))
		}
	})
}

// IsLoopback reports whether a host name or address is this machine's own.
func IsLoopback(host string) bool {
	return strings.EqualFold(host, "localhost") || net.ParseIP(host).IsLoopback()
}
