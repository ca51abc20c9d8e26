package wire

import (
	"cmp"
	"fmt"
	"net/http"
	"regexp"
	"strings"

	"assay/plugins/sdk"
)

// Error is a refusal or a failure, the provider's or the gateway's own.
type Error struct {
	// Status is an HTTP status. For an error inside a stream, it is the one that the error stands for.
	Status int
	// Code is the provider's code or type.
	Code    string
	Message string
}

func (e *Error) Error() string {
	return fmt.Sprintf("%d %s: %s", e.Status, http.StatusText(e.Status), e.Message)
}

const overflowCode = "context_length_exceeded"

var overflow = regexp.MustCompile(`(?i)context_length_exceeded|exceed_context_size|maximum (context|prompt|model) length|prompt (is )?too long|input is too long` +
	`|exceed\w* (the )?(model's |available |max\w* )*context|context (window|length|size|limit) (\w+ ){0,3}exceed|longer than the (model's )?context` +
	`|reduce the length of the messages|max_new_tokens. must (be <=|not exceed)|input token count .* exceeds`)

// Overflow reports whether the request did not fit the model's context.
func (e *Error) Overflow() bool {
	return e.Status != http.StatusTooManyRequests && overflow.MatchString(e.Code+" "+e.Message)
}

var noImages = regexp.MustCompile(`(?i)support (image|vision|multimodal)|image (input )?is not supported|not a multimodal model|unknown variant .image_url|image_url is only supported`)

// RefusesImages reports whether the model takes only text. Servers say so with 400, 404 or 500.
func (e *Error) RefusesImages() bool { return noImages.MatchString(e.Message) }

// ReadError reads the body of a reply whose status is not 200.
func ReadError(status int, body []byte) *Error {
	root := parse(body)
	if list := root.list(); len(list) > 0 {
		root = list[0]
	}
	e := readError(firstSet(root.get("error"), root))
	e.Status, e.Message = status, cmp.Or(e.Message, clip(strings.TrimSpace(string(body)), 1000))
	return e
}

var statusOfCode = map[string]int{
	"invalid_request_error": 400, "invalid_prompt": 400, "tool_use_failed": 400, overflowCode: 400,
	"authentication_error": 401, "invalid_api_key": 401, "billing_error": 402, "insufficient_quota": 402, "permission_error": 403,
	"not_found_error": 404, "model_not_found": 404, "request_too_large": 413, "rate_limit_error": 429, "rate_limit_exceeded": 429,
}

func readError(n node) *Error {
	f := n.fields()
	e := &Error{Code: clip(cmp.Or(f["code"].str(), f["type"].str()), 100)}
	// OpenRouter says only "Provider returned error", and puts the reason here.
	e.Message = clip(strings.TrimSpace(cmp.Or(n.str(), f["message"].str(), string(n))+" "+f["metadata"].get("raw").str()), 1000)
	e.Status = cmp.Or(statusOfCode[e.Code], statusOfCode[f["type"].str()], http.StatusBadGateway)
	if code := orZero(firstSet(f["status_code"], f["code"]).count()); code >= 400 && code < 600 {
		e.Status = int(code)
	}
	return e
}

// errorIn finds an error that came with status 200.
func errorIn(event map[string]node) *Error {
	found := firstSet(event["error"], event["response"].get("error"), event["x_groq"].get("error"))
	switch kind := event["type"].str(); {
	case found.set() && string(found) != `""`:
		return readError(found)
	case kind == "error", event["object"].str() == "error":
		flat := object{}
		flat.put("code", event["code"])
		flat.put("message", event["message"])
		return readError(encode(flat))
	case kind == "response.failed":
		return &Error{Status: http.StatusBadGateway, Message: "the response failed"}
	}
	for _, choice := range event["choices"].list() {
		if e := choice.get("error"); e.set() {
			return readError(e)
		}
		// The second is DeepSeek's, for an answer that it broke off.
		if stop := choice.get("finish_reason").str(); stop == "error" || stop == "insufficient_system_resource" || stop == "abort" {
			return &Error{Status: http.StatusBadGateway, Message: "the answer ended with " + stop}
		}
	}
	return nil
}

var messagesErrorTypes = map[int]string{
	400: "invalid_request_error", 401: "authentication_error", 402: "billing_error", 403: "permission_error",
	404: "not_found_error", 413: "request_too_large", 422: "invalid_request_error", 429: "rate_limit_error",
}

// Body puts the error in a format. An overflow gets the words and code that agents look for.
func (e *Error) Body(format sdk.Wire) (status int, body []byte) {
	status, detail := e.detail(format)
	if format == sdk.WireMessages {
		return status, encode(object{"type": "error", "error": detail})
	}
	return status, encode(object{"error": detail})
}

func (e *Error) detail(format sdk.Wire) (int, object) {
	status, code, message := e.Status, e.Code, e.Message
	if e.Overflow() {
		status, code = http.StatusBadRequest, overflowCode
		if format == sdk.WireMessages {
			message = "prompt is too long: " + message
		}
	} else if status < http.StatusBadRequest {
		status = http.StatusBadGateway
	}
	detail := object{"type": cmp.Or(messagesErrorTypes[status], "api_error"), "message": message}
	if format != sdk.WireMessages {
		detail["code"] = cmp.Or(code, detail["type"].(string))
	}
	return status, detail
}

// Event puts the error as the last event of a stream.
func (e *Error) Event(format sdk.Wire) []byte {
	_, detail := e.detail(format)
	switch format {
	case sdk.WireResponses:
		return appendEvent(nil, "response.failed", object{"sequence_number": 0, "response": object{"object": "response", "status": "failed", "error": detail}})
	case sdk.WireMessages:
		return appendEvent(nil, "error", object{"error": detail})
	default:
		return fmt.Appendf(nil, "data: %s\n\n", encode(object{"error": detail}))
	}
}
