package wire

import "assay/artifacts/result"

// Usage is nil where the provider gave no figure. Input includes CacheRead and
// CacheWrite, and Output includes Reasoning.
type Usage struct {
	Input, Output, CacheRead, CacheWrite, Reasoning *int64
	CostUSD                                         *float64
}

// readUsage reads Chat Completions and Responses, with the fields that DeepSeek and Together add.
func (d *decoder) readUsage(usage node) {
	f := usage.fields()
	in := firstSet(f["prompt_tokens_details"], f["input_tokens_details"])
	out := firstSet(f["completion_tokens_details"], f["output_tokens_details"])
	u := Usage{
		Input:      firstSet(f["prompt_tokens"], f["input_tokens"]).count(),
		Output:     firstSet(f["completion_tokens"], f["output_tokens"]).count(),
		CacheRead:  firstSet(f["prompt_cache_hit_tokens"], in.get("cached_tokens"), f["cached_tokens"]).count(),
		CacheWrite: in.get("cache_write_tokens").count(),
		Reasoning:  firstSet(out.get("reasoning_tokens"), f["reasoning_tokens"]).count(),
		CostUSD:    readCost(f),
	}
	if u.Input != nil && u.Output != nil {
		u.addUnlisted(orZero(f["total_tokens"].count()) - *u.Input - *u.Output)
	}
	d.setUsage(u)
}

// addUnlisted counts the tokens that only a total gives away. They are billed all the same.
func (u *Usage) addUnlisted(tokens int64) {
	switch {
	case tokens <= 0:
	case tokens == orZero(u.CacheRead)+orZero(u.CacheWrite) && tokens != orZero(u.Reasoning):
		u.Input = new(*u.Input + tokens)
	default:
		// Gemini's thinking shows nowhere else.
		u.Output, u.Reasoning = new(*u.Output+tokens), new(max(tokens, orZero(u.Reasoning)))
	}
}

func (d *decoder) setUsage(u Usage) {
	// No prompt is empty: a zero is how some servers say that they did not count.
	if orZero(u.Input) > 0 {
		d.usage = u
	} else if u.CostUSD != nil && *u.CostUSD > 0 {
		d.usage.CostUSD = u.CostUSD
	}
}

// readCost reads OpenRouter's figure. With the user's own key for the model, that is only its fee.
func readCost(usage map[string]node) *float64 {
	cost := usage["cost"].float()
	if cost == nil || !usage["is_byok"].yes() {
		return cost
	}
	if rest := usage["cost_details"].get("upstream_inference_cost").float(); rest != nil {
		return new(*cost + *rest)
	}
	return nil
}

var orZero = result.OrZero[int64]
