// Package dashboard serves the web app, whose source is beside it. make build
// compiles that into built/app, which the binary embeds.
package dashboard

import (
	"embed"
	"io/fs"
	"net/http"
	"path"
	"strings"
)

//go:embed built
var built embed.FS

const (
	page = "index.html"
	// hashed holds the files whose names change with their content.
	hashed = "assets/"

	// policy lets the page run its own scripts and talk to its own server, and
	// no string become markup. Inline styles are for xterm.js, which colours
	// with them; they can load nothing from elsewhere.
	policy = "default-src 'none'; script-src 'self'; style-src 'self' 'unsafe-inline'; img-src 'self'; " +
		"connect-src 'self'; " +
		"base-uri 'none'; form-action 'none'; frame-ancestors 'none'; require-trusted-types-for 'script'; " +
		"trusted-types 'none'"

	notBuilt = "This Assay was built without its dashboard; make build includes it.\n" +
		"The API works, and /openapi.json describes it.\n"
)

// Handler serves the web app's files, and its page at every other path.
func Handler() http.Handler {
	files, _ := fs.Sub(built, "built/app") // the name is valid
	return serve(files)
}

func serve(files fs.FS) http.Handler {
	has := func(name string) bool {
		info, err := fs.Stat(files, name)
		return err == nil && !info.IsDir()
	}
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		header := w.Header()
		header.Set("Content-Security-Policy", policy)
		header.Set("Cross-Origin-Opener-Policy", "same-origin")
		header.Set("Referrer-Policy", "same-origin")
		header.Set("Cache-Control", "no-cache")
		name := strings.TrimPrefix(path.Clean("/"+r.URL.Path), "/")
		switch {
		case !has(page) && name == "":
			http.Error(w, notBuilt, http.StatusOK)
		case !has(page):
			http.Error(w, notBuilt, http.StatusNotFound)
		case has(name):
			if strings.HasPrefix(name, hashed) {
				header.Set("Cache-Control", "max-age=31536000, immutable")
			}
			http.ServeFileFS(w, r, files, name)
		case strings.HasPrefix(name, hashed):
			// A page from before an upgrade asks for these.
			http.NotFound(w, r)
		default:
			http.ServeFileFS(w, r, files, page)
		}
	})
}
