package wire

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"assay/plugins/sdk"
)

func TestAProviderCannotReadARequestOtherwiseThanTheGatewayDid(t *testing.T) {
	for name, c := range map[string]struct{ sent, want string }{
		"a key twice":      {`{"model":"a","seed":1,"model":"b","seed":2}`, `{"model":"m","seed":2}`},
		"an escaped key":   {`{"\u006dodel":"a","pl\u0075gins":[1]}`, `{"model":"m"}`},
		"a key with a dot": {`{"text.verbosity":1,"text":{"verbosity":2}}`, `{"model":"m","text.verbosity":1}`},
		"a tool with two types": {
			`{"tools":[{"type":"function","type":"web_search"},{"type":"web_search","type":"function"}]}`,
			`{"model":"m","tools":[{"type":"function"}]}`,
		},
		"values that nothing changes": {
			`{"input":[ {"z":1.0, "a":"\u00e9\/"} ],"seed":12345678901234567890}`,
			`{"input":[ {"z":1.0, "a":"\u00e9\/"} ],"model":"m","seed":12345678901234567890}`,
		},
	} {
		r, err := Parse(sdk.WireResponses, []byte(c.sent))
		require.NoError(t, err, name)
		got := new(Translator).PassThrough(r, Pins{Model: "m", Rules: Rules{Refuses: []string{"text.verbosity"}}})
		require.Equal(t, c.want, string(got), name)
	}
}

func TestAPinnedEffortOverrulesOneUnderAnEscapedKey(t *testing.T) {
	r, err := Parse(sdk.WireResponses, []byte(`{"input":[{"reasoning":{"\u0065ffort":"high"}}]}`))
	require.NoError(t, err)
	got := new(Translator).PassThrough(r, Pins{Model: "m", ReasoningEffort: "low"})
	require.Equal(t, `[{"reasoning":{"effort":"low"}}]`, string(node(got).get("input")))
}

func TestARequestOfNothingButBracketsIsRefused(t *testing.T) {
	_, err := Parse(sdk.WireChat, []byte(`{"messages":`+strings.Repeat("[", 16<<20)))
	require.EqualError(t, err, "the request is not a JSON object")
}
