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

	"golang.org/x/sys/unix"

	"assay/agentrun/gateway"
	"assay/plugins/sdk"
)

// history is a request of about that many kilobytes: tool calls that each read 2 kB of code, or every fourth writes it.
func history(format sdk.Wire, kilobytes int) string {
	code := strings.Repeat("    value = lookup(table, \"key\", default)\n", 42)
	list, step := "messages", map[sdk.Wire]string{
		sdk.WireChat: `{"role":"assistant","tool_calls":[{"id":"c%[1]d","type":"function",` +
			`"function":{"name":"sh","arguments":%[2]q}}]},{"role":"tool","tool_call_id":"c%[1]d","content":%[3]q}`,
		sdk.WireResponses: `{"type":"function_call","call_id":"c%[1]d","name":"sh","arguments":%[2]q},` +
			`{"type":"function_call_output","call_id":"c%[1]d","output":%[3]q}`,
		sdk.WireMessages: `{"role":"assistant","content":[{"type":"tool_use","id":"c%[1]d",` +
			`"name":"sh","input":%[2]s}]},` +
			`{"role":"user","content":[{"type":"tool_result","tool_use_id":"c%[1]d","content":%[3]q}]}`,
	}[format]
	if format == sdk.WireResponses {
		list = "input"
	}
	steps := make([]string, kilobytes/2)
	for i := range steps {
		arguments, result := `{"c":1}`, code
		if i%4 == 3 {
			arguments, result = fmt.Sprintf(`{"c":%q}`, code), "written"
		}
		steps[i] = fmt.Sprintf(step, i, arguments, result)
	}
	return `{"stream":true,"` + list + `":[` + strings.Join(steps, ",") + `]}`
}

// BenchmarkFirstByte times the first streamed byte through the gateway, and of the same request sent straight to the
// provider.
func BenchmarkFirstByte(b *testing.B) {
	for _, kilobytes := range []int{80, 500} {
		for _, agent := range allWires {
			for _, provider := range allWires {
				b.Run(fmt.Sprintf("%dkB/%s-to-%s", kilobytes, agent, provider), func(b *testing.B) {
					firstByte(b, agent, provider, history(agent, kilobytes))
				})
			}
		}
	}
}

func firstByte(b *testing.B, agent, provider sdk.Wire, body string) {
	// The provider holds back the rest until the first byte has arrived, so a gateway that buffered would hang.
	arrived := make(chan struct{}, 1)
	handler := http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		_, _ = io.Copy(io.Discard, r.Body)
		stream(streams[provider][:2]...).ServeHTTP(w, r)
		w.(http.Flusher).Flush()
		<-arrived
		fmt.Fprint(w, sse(streams[provider][2:]...))
	})
	straight := httptest.NewServer(handler)
	defer straight.Close()
	r := newRig(b, handler, func(o *gateway.Options) {
		o.Wires, o.OnCall = []sdk.Wire{provider}, func(gateway.Call, gateway.Exchange) {}
	})
	measure := func(address string, into *timings) {
		req := r.request(http.MethodPost, paths[agent], body)
		req.URL, _ = url.Parse(address + paths[agent])
		start, cpu := time.Now(), cpuTime()
		resp, err := r.front.Client().Do(req)
		if err != nil || resp.StatusCode != http.StatusOK {
			b.Fatal(resp, err)
		}
		defer resp.Body.Close()
		_, _ = io.ReadFull(resp.Body, make([]byte, 1))
		into.wall, into.cpu = append(into.wall, time.Since(start)), append(into.cpu, cpuTime()-cpu)
		arrived <- struct{}{}
		_, _ = io.Copy(io.Discard, resp.Body)
	}
	var direct, through timings
	for b.Loop() {
		measure(straight.URL, &direct)
		measure(r.url, &through)
	}
	b.ReportMetric(0, "ns/op")
	b.ReportMetric(percentile(direct.wall, 99), "direct-p99-ms")
	b.ReportMetric(percentile(through.wall, 99)-percentile(direct.wall, 99), "added-p99-ms")
	b.ReportMetric(percentile(through.wall, 50)-percentile(direct.wall, 50), "added-p50-ms")
	b.ReportMetric(percentile(through.cpu, 50)-percentile(direct.cpu, 50), "added-cpu-p50-ms")
	b.ReportMetric(percentile(through.cpu, 99)-percentile(direct.cpu, 99), "added-cpu-p99-ms")
}

// timings have the process's CPU time too: on a busy machine the rest is mostly the wait for a core.
type timings struct{ wall, cpu []time.Duration }

func cpuTime() time.Duration {
	var now unix.Timespec
	_ = unix.ClockGettime(unix.CLOCK_PROCESS_CPUTIME_ID, &now)
	return time.Duration(now.Nano())
}

func percentile(times []time.Duration, percent int) (milliseconds float64) {
	slices.Sort(times)
	return times[len(times)*percent/100].Seconds() * 1000
}
