package gateway

import (
	"fmt"
	"slices"
	"strings"

	"assay/agentrun/gateway/wire"
	"assay/artifacts/result"
	"assay/plugins/sdk"
)

// Conditions are what one call was sent and served with.
type Conditions struct {
	// Sent is from the last try, after translation, the pins and whatever the gateway learned to drop.
	Sent result.Sent `json:"sent"`
	// Served is nil if the provider says nothing of it.
	Served *result.Served `json:"served,omitempty"`
}

// conditions reads a call that has ended. format is the provider's, and host is the one that the reply named.
// violation says which of the run's pins the answer did not keep to, if any.
func (f *forwarder) conditions(serving Serving, format sdk.Wire, host string) (c Conditions, violation string) {
	c.Sent = wire.ReadSent(format, f.body)
	// These are the agent's and the provider's own words.
	for _, text := range []*string{c.Sent.ReasoningEffort, c.Sent.Thinking, c.Sent.Seed, &host} {
		if text == nil {
			continue
		}
		*text = f.redact(*text)
		if f.opts.Hide != nil {
			*text = f.opts.Hide(*text)
		}
	}
	if f.last.err != nil || f.Abandoned {
		return c, ""
	}
	named := func(o Offer) bool {
		slug, _, _ := strings.Cut(o.Tag, "/")
		return o.Tag == "" || strings.EqualFold(o.Host, host) || strings.EqualFold(slug, host)
	}
	pins := f.opts.Sampling
	offers := filter(serving.Offers, named)
	if len(offers) == 0 && host != "" {
		offers = filter(serving.LeftOut, named)
		if pins.Host != "" {
			violation = fmt.Sprintf("the host %s answered, though the run pins %s", host, pins.Host)
		}
		for _, n := range needs(pins) {
			if violation == "" && len(offers) > 0 && !slices.ContainsFunc(offers, n.met) {
				violation = fmt.Sprintf("the host %s answered, which lacks %s that the run pins", host, n.what)
			}
		}
	}
	c.Served = served(host, offers)
	if violation == "" {
		violation = missingPin(pins, c.Sent)
	}
	return c, violation
}

// served says what the offers of one host have in common, since a reply does not tell them apart.
func served(host string, offers []Offer) *result.Served {
	var s result.Served
	if host != "" {
		s.Host = &host
	}
	for _, o := range offers {
		if s.Host == nil && o.Host != "" {
			s.Host = &o.Host
		}
		if o.Digest != "" {
			s.Digest = &o.Digest
		}
		alike := !slices.ContainsFunc(offers, func(other Offer) bool { return other.Quantization != o.Quantization })
		if alike && o.Quantization != "" {
			s.Quantization = &o.Quantization
		}
		if o.ContextTokens > 0 && (s.ContextTokens == nil || o.ContextTokens < *s.ContextTokens) {
			s.ContextTokens = &o.ContextTokens
		}
	}
	if s == (result.Served{}) {
		return nil
	}
	return &s
}

// missingPin names a pin that a request lacked. Some formats spell the effort none as no thinking.
func missingPin(pins Sampling, sent result.Sent) string {
	var what string
	switch effort := pins.ReasoningEffort; {
	case differs(pins.Temperature, sent.Temperature):
		what = "temperature"
	case differs(pins.TopP, sent.TopP):
		what = "top-p"
	case differs(pins.MaxOutputTokens, sent.MaxOutputTokens):
		what = "output limit"
	case effort == "none" && result.OrZero(sent.Thinking) == "disabled":
		return ""
	case effort != "" && effort != result.OrZero(sent.ReasoningEffort):
		what = "reasoning effort"
	default:
		return ""
	}
	return "it took a request only without the " + what + " that the run pins"
}

func differs[T comparable](pinned, sent *T) bool {
	return pinned != nil && (sent == nil || *sent != *pinned)
}
