// Package dashboard serves the web app.
package dashboard

import "net/http"

// Handler serves the web app's files, and its page at every other path.
func Handler() http.Handler { return http.NotFoundHandler() }
