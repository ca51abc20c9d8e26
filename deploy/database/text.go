package database

import "strings"

// Text replaces NUL and invalid UTF-8, which a text column refuses, and a provider's or a program's message may hold.
func Text(s string) string {
	return strings.ReplaceAll(strings.ToValidUTF8(s, "\ufffd"), "\x00", "\ufffd")
}
