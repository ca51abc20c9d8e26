package gateway

import (
	"cmp"
	"maps"
	"net/http"
	"strconv"
	"strings"
	"time"

	"assay/agentrun/gateway/wire"
	"assay/plugins/lazy"
)

// namedWait reads how long the provider wants to be left alone. It is 0 if it does not say.
func namedWait(header http.Header, e *wire.Error, now time.Time) time.Duration {
	h := http.Header{}
	maps.Copy(h, e.Header)
	maps.Copy(h, header)
	// The provider's clock need not agree with ours.
	if theirs, err := http.ParseTime(h.Get("Date")); err == nil {
		now = theirs
	}
	ms, _ := strconv.ParseFloat(h.Get("Retry-After-Ms"), 64)
	wait := cmp.Or(seconds(ms/1000), readWait(h.Get("Retry-After"), now), waitInWords(e.Words()))
	// Every reply has the times of reset, so they say nothing about any other failure.
	if wait == 0 && e.Status == http.StatusTooManyRequests {
		return untilReset(h, now)
	}
	return wait
}

// untilReset reads such headers as x-ratelimit-reset-tokens and anthropic-ratelimit-requests-reset.
func untilReset(h http.Header, now time.Time) (longest time.Duration) {
	for name := range h {
		name = strings.ToLower(name)
		if !strings.Contains(name, "ratelimit-") || !strings.Contains(name, "-reset") {
			continue
		}
		wait := readWait(h.Get(name), now)
		left, _ := strconv.ParseFloat(h.Get(strings.Replace(name, "-reset", "-remaining", 1)), 64)
		// What is left of a minute's tokens may be too little, but a day's limit that has room is not the one.
		if left <= 0 || wait <= time.Minute {
			longest = max(longest, wait)
		}
	}
	return longest
}

// readWait takes seconds, a duration such as 1m2.3s, or a time: as a date, or in seconds or milliseconds since 1970.
func readWait(text string, now time.Time) time.Duration {
	if n, err := strconv.ParseFloat(text, 64); err == nil {
		since1970 := float64(now.UnixMilli()) / 1000
		switch {
		case n > 1e11:
			return seconds(n/1000 - since1970)
		case n > 1e8:
			return seconds(n - since1970)
		}
		return seconds(n)
	}
	if d, err := time.ParseDuration(text); err == nil {
		return seconds(d.Seconds())
	}
	if at, err := http.ParseTime(text); err == nil {
		return seconds(at.Sub(now).Seconds())
	}
	if at, err := time.Parse(time.RFC3339, text); err == nil {
		return seconds(at.Sub(now).Seconds())
	}
	return 0
}

var (
	tryAgainIn = lazy.Regexp(`(?i)(?:try again|retry) (?:in|after) ` +
		`((?:[\d.]+(?:ms|h|m|s))+\b|[\d.]+ (?:millisecond|second|minute|hour))`)
	shortUnits = strings.NewReplacer(" millisecond", "ms", " second", "s", " minute", "m", " hour", "h")
)

func waitInWords(message string) time.Duration {
	found := tryAgainIn().FindStringSubmatch(message)
	if found == nil {
		return 0
	}
	d, _ := time.ParseDuration(shortUnits.Replace(strings.ToLower(found[1])))
	return seconds(d.Seconds())
}

// seconds is 0 for what is no time ahead, and at most a year.
func seconds(n float64) time.Duration {
	if n > 0 {
		return time.Duration(min(n, 365*24*3600)*1e6+0.5) * time.Microsecond
	}
	return 0
}
