package e2e

import (
	"syscall"
	"testing"
	"time"
)

// BenchmarkWarmStart times assay serve until /readyz answers. The baseline is
// the same start with Postgres and MinIO already running.
func BenchmarkWarmStart(b *testing.B) {
	for _, name := range []string{"services-stopped", "baseline-services-running"} {
		b.Run(name, func(b *testing.B) {
			h := newHome(b)
			first := h.serve("--role", "evaluator")
			if name == "services-stopped" {
				first.signal(syscall.SIGTERM)
			}
			var total time.Duration
			for b.Loop() {
				start := time.Now()
				s := h.serve()
				s.get("/readyz")
				total += time.Since(start)
				s.signal(syscall.SIGTERM)
			}
			b.ReportMetric(0, "ns/op")
			b.ReportMetric(total.Seconds()/float64(b.N), "s/start")
		})
	}
}

// BenchmarkMemory reports the server's peak resident memory. The baseline is
// an agent that does nothing.
func BenchmarkMemory(b *testing.B) {
	for _, c := range [][2]string{
		{"baseline-silent", "true"},
		{"prints-1GB", "yes \"$(printf %01000d 0)\" | head -c 1000000000"},
		{"writes-500MB-file", "head -c 500000000 /dev/zero > dump"},
		{"60MB-patch", "head -c 44000000 /dev/urandom | base64 > dump"},
	} {
		b.Run(c[0], func(b *testing.B) {
			s := newHome(b).serve()
			for b.Loop() {
				s.shell(c[1], "--stages", quick)
			}
			b.ReportMetric(s.memoryMB("VmHWM"), "peak-MB")
		})
	}
}

// BenchmarkRecovery times from a worker's end until another runs its agent.
// The baseline is a worker that is interrupted, and gives its trial up.
func BenchmarkRecovery(b *testing.B) {
	for name, signal := range map[string]syscall.Signal{
		"killed": syscall.SIGKILL, "baseline-interrupted": syscall.SIGINT,
	} {
		b.Run(name, func(b *testing.B) {
			c := newCluster(b)
			c.host("").serve("--role", "scheduler,evaluator")
			worker := c.host("").serve("--role", "agent")
			var total time.Duration
			for b.Loop() {
				run := c.api.submit(waitForGo, 1, quick)
				worker.awaitFile("started")
				next, start := c.host("").serve("--role", "agent"), time.Now()
				worker.signal(signal)
				next.awaitFile("started")
				total, worker = total+time.Since(start), next
				worker.letGo()
				c.api.finish(run)
			}
			report(b, total.Seconds()/float64(b.N), "s/recovery")
		})
	}
}
