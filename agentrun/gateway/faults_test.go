package gateway_test

import (
	"fmt"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"assay/agentrun/gateway"
	"assay/agentrun/gateway/standin"
	"assay/plugins/sdk"
)

func TestEveryStandInsFaultsHaveTheirCause(t *testing.T) {
	causes := map[standin.Fault]gateway.Cause{
		standin.WrongKey: gateway.CauseKey, standin.UnknownModel: gateway.CauseModel,
		standin.NoTools:      gateway.CauseTools,
		standin.EmptyBalance: gateway.CauseBalance, standin.EmptyBalanceInStream: gateway.CauseBalance,
		standin.SpendLimit: gateway.CauseBalance, standin.SpendCap: gateway.CauseBalance,
		standin.FilteredPrompt: gateway.CauseFilter, standin.OverTier: gateway.CauseTooLarge,
		standin.RateLimit: gateway.CauseRateLimit, standin.RateLimitInStream: gateway.CauseRateLimit,
		standin.CreditsHeld: gateway.CauseRateLimit, standin.HostRateLimit: gateway.CauseRateLimit,
		standin.Overload: gateway.CauseOverloaded, standin.OverloadInStream: gateway.CauseOverloaded,
		standin.ContextOverflow: "", standin.MalformedCall: "",
	}
	for _, p := range []standin.Provider{
		standin.OpenAI(), standin.Azure(), standin.Anthropic(), standin.OpenRouter(),
		standin.Gemini(), standin.Groq(), standin.DeepSeek(), standin.Together(),
	} {
		for path, format := range p.Routes {
			if path != p.Base+paths[sdk.Wire(format)][len("/v1"):] {
				continue // under another base URL
			}
			for fault, want := range causes {
				if !p.Has(fault, format) {
					continue
				}
				t.Run(fmt.Sprint(p.Name, " ", format, " ", fault), func(t *testing.T) {
					s := standin.Start(t, p, hello())
					r := newRig(t, s, func(o *gateway.Options) {
						o.BaseURL, o.Key, o.Model = s.URL, standin.Key, p.Models[0].ID
						o.Dialect, o.Wires = gateway.Dialect(p.Name), []sdk.Wire{sdk.Wire(format)}
						o.Timeouts.TotalWait = time.Nanosecond
					})
					request := `{"stream":true,"messages":[{"role":"user","content":"task"}]}`
					r.chat(request)
					require.Len(t, s.Accepted(), 1)
					s.Fail(fault, -1)
					r.chat(request)
					a := r.Close()
					require.NotEmpty(t, s.Refused())
					if p.Name == "azure" && want == gateway.CauseOverloaded && a.Cause == gateway.CauseRateLimit {
						return // it sends 429 for that too
					}
					require.Equal(t, want, a.Cause, a.Failure)
				})
			}
		}
	}
}
