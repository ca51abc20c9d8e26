package config

import (
	"fmt"
	"log/slog"
	"strings"
	"time"

	"github.com/dustin/go-humanize"
)

// Duration is written as 90s or 30m.
type Duration time.Duration

// UnmarshalText implements [encoding.TextUnmarshaler].
func (d *Duration) UnmarshalText(text []byte) error {
	parsed, err := time.ParseDuration(string(text))
	if err != nil || parsed < time.Second || parsed > 24*time.Hour {
		return fmt.Errorf("%q is not a time from 1s to 24h, such as 90s or 30m", text)
	}
	*d = Duration(parsed)
	return nil
}

// Size is written as 64MiB, 1GB or a number of bytes.
type Size int64

// UnmarshalText implements [encoding.TextUnmarshaler].
func (s *Size) UnmarshalText(text []byte) error {
	parsed, err := humanize.ParseBytes(string(text))
	// A comma could be a decimal point, and would be read as a thousand times more.
	if err != nil || parsed < 1<<10 || parsed > 4<<30 || strings.Contains(string(text), ",") {
		return fmt.Errorf("%q is not a size from 1KiB to 4GiB, such as 64MiB", text)
	}
	*s = Size(parsed)
	return nil
}

// Level is a log level.
type Level struct{ slog.Level }

// UnmarshalText implements [encoding.TextUnmarshaler].
func (l *Level) UnmarshalText(text []byte) error {
	if l.Level.UnmarshalText(text) != nil {
		return fmt.Errorf("%q is not a level; valid: debug, info, warn, error", text)
	}
	return nil
}

// Cap is a large size, or none.
type Cap int64

// UnmarshalText implements [encoding.TextUnmarshaler].
func (c *Cap) UnmarshalText(text []byte) error {
	if string(text) == "none" {
		*c = 0
		return nil
	}
	parsed, err := humanize.ParseBytes(string(text))
	if err != nil || parsed < 1<<10 || parsed > 1<<60 || strings.Contains(string(text), ",") {
		return fmt.Errorf("%q is neither none nor a size from 1KiB up, such as 20GiB", text)
	}
	*c = Cap(parsed)
	return nil
}
