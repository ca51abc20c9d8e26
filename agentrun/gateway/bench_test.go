package gateway_test

import (
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"net/url"
	"slices"
	"strings"
	"testing"
	"time"

	"assay/agentrun/gateway"
	"assay/plugins/sdk"
)

// history is a request of about that many kilobytes: tool calls that each read 2 kB of code.
func history(format sdk.Wire, kilobytes int) string {
	code := strings.Repeat(`    value = lookup(table, \"key\", default)\n`, 42)
	list, step := "messages", map[sdk.Wire]string{
		sdk.WireChat: `{"role":"assistant","tool_calls":[{"id":"c%[1]d","type":"function","function":{"name":"sh","arguments":"{\"c\":1}"}}]},` +
			`{"role":"tool","tool_call_id":"c%[1]d","content":"%[2]s"}`,
		sdk.WireResponses: `{"type":"function_call","call_id":"c%[1]d","name":"sh","arguments":"{\"c\":1}"},` +
			`{"type":"function_call_output","call_id":"c%[1]d","output":"%[2]s"}`,
		sdk.WireMessages: `{"role":"assistant","content":[{"type":"tool_use","id":"c%[1]d","name":"sh","input":{"c":1}}]},` +
			`{"role":"user","content":[{"type":"tool_result","tool_use_id":"c%[1]d","content":"%[2]s"}]}`,
	}[format]
	if format == sdk.WireResponses {
		list = "input"
	}
	steps := make([]string, kilobytes/2)
	for i := range steps {
		steps[i] = fmt.Sprintf(step, i, code)
	}
	return `{"stream":true,"` + list + `":[` + strings.Join(steps, ",") + `]}`
}

// BenchmarkFirstByte times the first streamed byte through the gateway, and of the same request sent straight to the provider.
func BenchmarkFirstByte(b *testing.B) {
	for _, kilobytes := range []int{80, 500} {
		for _, agent := range allWires {
			for _, provider := range slices.Compact([]sdk.Wire{agent, sdk.WireChat}) {
				b.Run(fmt.Sprintf("%dkB/%s-to-%s", kilobytes, agent, provider), func(b *testing.B) { firstByte(b, agent, provider, history(agent, kilobytes)) })
			}
		}
	}
}

func firstByte(b *testing.B, agent, provider sdk.Wire, body string) {
	// The provider holds back the rest until the first byte has arrived, so a gateway that buffered would hang.
	arrived := make(chan struct{}, 1)
	handler := http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		_, _ = io.Copy(io.Discard, r.Body)
		stream(streams[provider][0]).ServeHTTP(w, r)
		w.(http.Flusher).Flush()
		<-arrived
		fmt.Fprint(w, sse(streams[provider][1:]...))
	})
	straight := httptest.NewServer(handler)
	defer straight.Close()
	r := newRig(b, handler, func(o *gateway.Options) {
		o.Wires, o.OnCall = []sdk.Wire{provider}, func(gateway.Call, gateway.Exchange) {}
	})
	measure := func(address string) time.Duration {
		req := r.request(http.MethodPost, paths[agent], body)
		req.URL, _ = url.Parse(address + paths[agent])
		start := time.Now()
		resp, err := r.front.Client().Do(req)
		if err != nil || resp.StatusCode != http.StatusOK {
			b.Fatal(resp, err)
		}
		defer resp.Body.Close()
		_, _ = io.ReadFull(resp.Body, make([]byte, 1))
		took := time.Since(start)
		arrived <- struct{}{}
		_, _ = io.Copy(io.Discard, resp.Body)
		return took
	}
	var direct, through []time.Duration
	for b.Loop() {
		direct, through = append(direct, measure(straight.URL)), append(through, measure(r.url))
	}
	slices.Sort(direct)
	slices.Sort(through)
	at := func(times []time.Duration, percent int) float64 {
		return times[len(times)*percent/100].Seconds() * 1000
	}
	b.ReportMetric(0, "ns/op")
	b.ReportMetric(at(direct, 99), "direct-p99-ms")
	b.ReportMetric(at(through, 99)-at(direct, 99), "added-p99-ms")
	b.ReportMetric(at(through, 50)-at(direct, 50), "added-p50-ms")
}
