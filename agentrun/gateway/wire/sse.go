package wire

import (
	"bufio"
	"bytes"
	"fmt"
	"io"
	"iter"
)

// Event is one server-sent event.
type Event struct {
	// Raw is the event as it is to be passed on, and Data is what its data lines say.
	Raw, Data []byte
}

// Events reads a stream. Each line first goes through clean, whole, however it was
// split on the way. An event over limit bytes ends the stream with an error.
func Events(r io.Reader, limit int, clean func(string) string) iter.Seq2[Event, error] {
	return func(yield func(Event, error) bool) {
		lines := bufio.NewScanner(r)
		lines.Buffer(nil, limit)
		var e Event
		for lines.Scan() {
			line := clean(lines.Text())
			e.Raw = append(append(e.Raw, line...), '\n')
			if len(e.Raw) > limit {
				yield(Event{}, fmt.Errorf("an event is over %d bytes", limit))
				return
			}
			// Older llama.cpp sends errors on a line of their own kind.
			if data, ok := bytes.CutPrefix([]byte(line), []byte("error:")); ok {
				e.Data = fmt.Appendf(nil, `{"error":%s}`, data)
			} else if data, ok := bytes.CutPrefix(data, []byte("data:")); ok {
				e.Data = append(append(e.Data, data...), '\n')
			} else if line == "" {
				e.Data = bytes.TrimSpace(e.Data)
				if !yield(e, nil) {
					return
				}
				e = Event{}
			}
		}
		// A last event that lacks only its blank line still counts; half of one does not.
		e.Data = bytes.TrimSpace(e.Data)
		if parse(e.Data) != nil || string(e.Data) == doneMark {
			e.Raw = append(e.Raw, '\n')
			if !yield(e, nil) {
				return
			}
		}
		if err := lines.Err(); err != nil {
			yield(Event{}, err)
		}
	}
}

const doneMark = "[DONE]"

func appendEvent(out []byte, kind string, data object) []byte {
	data["type"] = kind
	out = append(append(append(out, "event: "...), kind...), "\ndata: "...)
	return append(appendJSON(out, data), "\n\n"...)
}
