package domain

import (
	"strconv"
)

// ParseCursor reads where a page starts. The first page has no cursor, and starts at start.
func ParseCursor(cursor string, start int64) (int64, error) {
	if cursor == "" {
		return start, nil
	}
	n, err := strconv.ParseInt(cursor, 10, 64)
	if err != nil {
		return 0, Refusef("cursor", "%.100q is not a cursor; pass the value of next from the page before", cursor)
	}
	return n, nil
}
