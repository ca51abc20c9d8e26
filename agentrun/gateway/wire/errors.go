package wire

import (
	"cmp"
	"fmt"
	"net/http"
	"slices"
	"strconv"
	"strings"

	"assay/plugins/lazy"
	"assay/plugins/sdk"
)

// Error is a refusal or a failure, the provider's or the gateway's own.
type Error struct {
	// Status is an HTTP status. For an error inside a stream, it is the one that the error stands for.
	Status int
	// Code is the provider's code or type.
	Code    string
	Message string
	// Param is the field of the request that was refused, if the provider names it apart.
	Param string
	// Labels are all its names for programs, in lower case and each between spaces. Providers put them in many fields.
	Labels string
	// Header has what the body says about when to ask again, under the names of the headers that say the same.
	Header http.Header
}

func (e *Error) Error() string {
	return fmt.Sprintf("%d %s: %s", e.Status, http.StatusText(e.Status), e.Message)
}

// quoting is where a server starts to quote the request, as pydantic does, or the output that it could not parse.
var quoting = lazy.Regexp(`, ?\\*['"]input\\*['"]:|input_value=| raw='|at pos \d+:|last read:` +
	`|failed_generation|message header:`)

// Words is the message without what it quotes. A repository may hold any words, such as "insufficient balance".
func (e *Error) Words() string {
	if at := quoting().FindStringIndex(e.Message); at != nil {
		return e.Message[:at[1]]
	}
	return e.Message
}

// Unexplained is the message of a response that failed with none of its own.
const Unexplained = "the response failed"

const overflowCode = "context_length_exceeded"

var overflow = lazy.Regexp(
	`(?i)context_length_exceeded|exceed_context_size|maximum (context|prompt|model) length|prompt (is )?too long` +
		`|input is too long|exceed\w* (the )?(model's |available |max\w* )*context` +
		`|context (window|length|size|limit) (\w+ ){0,3}exceed|longer than the (model's )?context` +
		`|reduce the length of the messages|max_new_tokens. must (be <=|not exceed)` +
		`|input token count .* (exceeds|less than the context)` +
		`|prompt (is greater than the context|exceeds max length|token count of \d+ exceeds)|context length of only` +
		`|exceeded model token limit|max_tokens must be at least 1, got -|range of input length should be` +
		`|context_window_exceeded|tokens\) exceeds the maximum allowed length`)

// Overflow reports whether the request did not fit the model's context.
func (e *Error) Overflow() bool {
	switch e.Status {
	case http.StatusUnauthorized, http.StatusPaymentRequired, http.StatusTooManyRequests:
		return false
	}
	return overflow().MatchString(e.Code + e.Labels + " " + e.Words())
}

var contextSize = lazy.Regexp(`(?i)(?:maximum (?:context|prompt) length is|context (?:size|length) \(|n_ctx:` +
	`|context length of only|model token limit:|exceeds the limit of|should be \[1,|allowed length \() ?(\d+)` +
	`|(\d+) maximum\b`)

// ContextTokens is the size of the context that an overflow names, or 0.
func (e *Error) ContextTokens() (tokens int64) {
	if found := contextSize().FindStringSubmatch(e.Words()); found != nil {
		tokens, _ = strconv.ParseInt(found[1]+found[2], 10, 64)
	}
	return tokens
}

var noImages = lazy.Regexp(`(?i)support (image|vision|multimodal)|image (input )?is not supported|` +
	`not a multimodal model|unknown variant .image_url|image_url is only supported`)

// RefusesImages reports whether the model takes only text. Servers say so with 400, 404 or 500.
func (e *Error) RefusesImages() bool { return noImages().MatchString(e.Words()) }

// ReadError reads the body of a reply whose status is not 200.
func ReadError(status int, body []byte) *Error {
	root := parse(body)
	if list := root.list(); len(list) > 0 {
		root = list[0]
	}
	e := readError(firstSet(root.get("error"), root), root.get("error_type"))
	e.Status, e.Message = status, cmp.Or(e.Message, clip(strings.TrimSpace(string(body)), 1000))
	return e
}

// statusOfLabel has the names that OpenAI, Anthropic, Google and OpenRouter give to errors inside a stream.
var statusOfLabel = map[string]int{
	"invalid_request_error": 400, "invalid_request": 400, "invalid_prompt": 400, "invalid_argument": 400,
	"tool_use_failed": 400, overflowCode: 400, "string_too_long": 400, "content_policy_violation": 400, "refusal": 400,
	"invalid_image": 400, "invalid_image_format": 400, "image_too_large": 400, "unsupported_image_format": 400,
	"authentication_error": 401, "authentication": 401, "invalid_api_key": 401, "unauthenticated": 401,
	"billing_error": 402, "insufficient_quota": 402, "payment_required": 402,
	"permission_error": 403, "permission_denied": 403,
	"not_found_error": 404, "not_found": 404, "model_not_found": 404,
	"request_too_large": 413, "payload_too_large": 413, "unprocessable": 422,
	"rate_limit_error": 429, "rate_limit_exceeded": 429, "too_many_requests": 429, "resource_exhausted": 429,
	"slow_down": 429, "provider_overloaded": 503, "overloaded_error": 529,
}

// readError reads an error object. Beside are labels from outside it.
func readError(n node, beside ...node) *Error {
	f := n.fields()
	metadata := f["metadata"]
	e := &Error{Code: clip(cmp.Or(f["code"].str(), f["type"].str()), 100), Header: readHints(f)}
	e.Param = clip(f["param"].str(), 100)
	// OpenRouter says only "Provider returned error", and puts the reason here.
	message := cmp.Or(n.str(), f["message"].str(), string(n)) + " " + metadata.get("raw").str()
	e.Message = clip(strings.TrimSpace(message), 1000)

	// The most exact come first. OpenRouter's error_type is right where its code is only near.
	labels := slices.Concat(beside, []node{
		f["error_type"], metadata.get("error_type"), f["code"], f["type"], f["status"], metadata.get("reason"),
		f["availability"].get("code"), f["details"].get("error_code"), f["innererror"].get("code"),
	})
	for _, detail := range f["details"].list() {
		labels = append(labels, detail.get("reason"))
		for _, violation := range detail.get("violations").list() {
			labels = append(labels, violation.get("quotaId"))
		}
	}
	for _, label := range labels {
		if name := strings.ToLower(label.str()); name != "" {
			e.Labels, e.Status = clip(e.Labels+" "+name+" ", 1000), cmp.Or(e.Status, statusOfLabel[name])
		}
	}
	code := firstSet(f["status_code"], f["http_status"], f["code"])
	if status, _ := strconv.Atoi(cmp.Or(code.str(), string(code))); status >= 400 && status < 600 {
		e.Status, e.Labels = status, e.Labels+" "+strconv.Itoa(status)+" "
	}
	e.Status = cmp.Or(e.Status, http.StatusBadGateway)
	return e
}

// readHints reads the waits in OpenRouter's metadata and availability, in Google's RetryInfo, and in Azure's headers.
func readHints(f map[string]node) (h http.Header) {
	set := func(name string, value node) {
		if !value.set() {
			return
		} else if h == nil {
			h = http.Header{}
		}
		h.Set(name, cmp.Or(value.str(), string(value)))
	}
	for name, value := range firstSet(f["metadata"].get("headers"), f["headers"]).fields() {
		set(name, value)
	}
	set("Retry-After", firstSet(f["availability"].get("retry_after"), f["metadata"].get("retry_after_seconds")))
	for _, detail := range f["details"].list() {
		set("Retry-After", detail.get("retryDelay"))
	}
	return h
}

// modelsStop has the reasons for which Gemini ends an answer because of what the model wrote.
var modelsStop = lazy.Regexp(`(?i)malformed|unexpected_tool_call|too_many_tool_calls` +
	`|safety|recitation|prohibited_content|blocklist|spii`)

// errorIn finds an error that came with status 200.
func errorIn(event map[string]node) *Error {
	var choice map[string]node
	if choices := event["choices"].list(); len(choices) > 0 {
		choice = choices[0].fields()
	}
	response := event["response"].fields()
	found := firstSet(event["error"], response["error"], event["x_groq"].get("error"), choice["error"])
	switch kind, stop := event["type"].str(), choice["finish_reason"].str(); {
	case found.set() && string(found) != `""`:
		return readError(found, event["error_type"], response["error_type"], choice["native_finish_reason"])
	case kind == "error", event["object"].str() == "error":
		flat := object{}
		flat.put("code", event["code"])
		flat.put("param", event["param"])
		flat.put("message", event["message"])
		return readError(encode(flat))
	case kind == "response.failed":
		return readError(encode(Unexplained), response["error_type"])
	// OpenRouter calls this an error. It is an answer, if a useless one, and its usage follows.
	case stop == "error" && modelsStop().MatchString(choice["native_finish_reason"].str()):
		return nil
	// Gemini can refuse a request's shape this way too.
	case strings.Contains(stop+choice["native_finish_reason"].str(), "MISSING_THOUGHT_SIGNATURE"):
		return &Error{Status: http.StatusBadRequest, Message: "the answer ended with MISSING_THOUGHT_SIGNATURE"}
	// DeepSeek's word for being overloaded.
	case stop == "insufficient_system_resource":
		return &Error{Status: http.StatusBadGateway, Message: "the answer ended with " + stop, Labels: " " + stop + " "}
	case stop == "error", stop == "abort", stop == "network_error":
		message := "the answer ended with " + stop + " " + clip(choice["native_finish_reason"].str(), 100)
		return &Error{Status: http.StatusBadGateway, Message: strings.TrimSpace(message)}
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
		return appendEvent(nil, "response.failed", object{
			"sequence_number": 0, "response": object{"object": "response", "status": "failed", "error": detail},
		})
	case sdk.WireMessages:
		return appendEvent(nil, "error", object{"error": detail})
	default:
		return fmt.Appendf(nil, "data: %s\n\n", encode(object{"error": detail}))
	}
}
