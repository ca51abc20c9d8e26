package main

import (
	"bufio"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"strings"

	"assay/artifacts/result"
	"assay/openapi/client"
)

// problem is the server's refusal.
type problem struct {
	status int
	detail string
}

func (p *problem) Error() string { return p.detail }

func isNotFound(err error) bool {
	p, ok := errors.AsType[*problem](err)
	return ok && p.status == http.StatusNotFound
}

// body returns the body of a successful response, or the server's problem.
func body(resp *http.Response, err error) (io.ReadCloser, error) {
	if _, unanswered := errors.AsType[*url.Error](err); unanswered {
		return nil, fmt.Errorf("reach the server: %w", err)
	} else if err != nil {
		return nil, err
	}
	if resp.StatusCode < http.StatusMultipleChoices {
		return resp.Body, nil
	}
	defer resp.Body.Close()
	var model client.ErrorModel
	if json.NewDecoder(resp.Body).Decode(&model) != nil || model.Detail == nil {
		return nil, &problem{resp.StatusCode, "the server answered " + resp.Status}
	}
	return nil, &problem{resp.StatusCode, *model.Detail}
}

func decode[T any](resp *http.Response, err error) (value T, _ error) {
	in, err := body(resp, err)
	if err != nil {
		return value, err
	}
	defer in.Close()
	err = json.NewDecoder(in).Decode(&value)
	return value, err
}

func readText(resp *http.Response, err error) (string, error) {
	var text strings.Builder
	in, err := body(resp, err)
	err = copyAndClose(&text, in, err)
	return text.String(), err
}

func copyAndClose(w io.Writer, in io.ReadCloser, err error) error {
	if err != nil {
		return err
	}
	defer in.Close()
	if _, err := io.Copy(w, in); err != nil {
		return fmt.Errorf("download: %w", err)
	}
	return nil
}

// allPages calls next with each cursor, from none on, and joins what it returns.
func allPages[T any](next func(cursor *string) ([]T, *string, error)) ([]T, error) {
	all := []T{}
	for cursor := (*string)(nil); ; {
		items, after, err := next(cursor)
		all, cursor = append(all, items...), after
		if err != nil || cursor == nil {
			return all, err
		}
	}
}

// eachEvent reads server-sent events until the stream ends.
func eachEvent[T any](resp *http.Response, err error, handle func(T)) error {
	in, err := body(resp, err)
	if err != nil {
		return err
	}
	defer in.Close()
	lines := bufio.NewReader(in)
	for {
		line, err := lines.ReadString('\n')
		if err == io.EOF {
			return nil
		} else if err != nil {
			return err
		}
		if data, ok := strings.CutPrefix(line, "data: "); ok {
			var event T
			if err := json.Unmarshal([]byte(data), &event); err != nil {
				return err
			}
			handle(event)
		}
	}
}

// outcome is the error of a stream of progress, by the type and message of its last event.
func outcome(kind string, message *string) error {
	switch kind {
	case "done":
		return nil
	case "error":
		return errors.New(result.OrZero(message))
	}
	return errors.New("the server hung up before the end; run this again to continue")
}
