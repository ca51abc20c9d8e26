package e2e

import (
	"crypto/rand"
	"crypto/sha256"
	"flag"
	"fmt"
	"maps"
	random "math/rand/v2"
	"net/http"
	"os"
	"slices"
	"strings"
	"sync/atomic"
	"syscall"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"assay/openapi/client"
)

var (
	faultTrials = flag.Int("trials", 24, "the trials of the fault test")
	faultCount  = flag.Int("faults", 8, "its faults, which take the eight kinds in rounds")
	faultSeed   = flag.Uint64("seed", 1, "decides their order and their moments")
)

// The agent calls the model, and prints something that no other try does.
const faultyWork = `python -S -c "
import os, time, urllib.request as u
time.sleep(0.3)
u.urlopen(u.Request(os.environ['ASSAY_GATEWAY_URL'] + '/chat/completions',
    b'{\"messages\": [{\"role\": \"user\", \"content\": \"hi\"}]}',
    {'Authorization': 'Bearer ' + os.environ['ASSAY_GATEWAY_KEY'], 'Content-Type': 'application/json'})).read()
" && ` + rename + ` && echo finished $(date +%s%N)`

// ordeal is a deployment with each role in a process and a home of its own.
type ordeal struct {
	*cluster
	roles  map[string][]*server
	run    string
	marker string
	outage atomic.Bool
}

func TestARunSurvivesFaults(t *testing.T) {
	o := &ordeal{cluster: newCluster(t), roles: map[string][]*server{}, marker: rand.Text()}
	model := calls("sh")
	for _, role := range []string{"api", "scheduler", "agent", "agent", "evaluator", "evaluator"} {
		h := o.host("")
		if len(o.roles) == 0 {
			h.useProvider(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
				if o.outage.Load() {
					w.WriteHeader(http.StatusUnauthorized)
				} else {
					model.ServeHTTP(w, r)
				}
			}))
		} else {
			h.write("config.yaml", o.front().read("config.yaml"))
			h.write(".env", o.front().read(".env"))
		}
		o.roles[role] = append(o.roles[role], h.serve("--role", role))
	}
	var most atomic.Int64
	go func() {
		for ; t.Context().Err() == nil; time.Sleep(100 * time.Millisecond) {
			most.Store(max(most.Load(), int64(o.agents())))
		}
	}()
	o.run = parse[client.Run](t, o.front().expect(http.StatusCreated, "POST", "/api/runs", marshal(map[string]any{
		"benchmark": "toy", "agent": "command", "command": ": " + o.marker + "; " +
			faultyWork, "provider": "openrouter", "model": "m",
		"repeats": *faultTrials, "stages": []string{"pyrefactor"},
	}))).ID

	faults := o.faults()
	kinds, dice := slices.Sorted(maps.Keys(faults)), random.New(random.NewPCG(*faultSeed, 0))
	for i := range *faultCount {
		if i%len(kinds) == 0 {
			dice.Shuffle(len(kinds), func(a, b int) { kinds[a], kinds[b] = kinds[b], kinds[a] })
		}
		// The first three quarters of the run, so that every fault meets work.
		o.driveTo(1 + i*(*faultTrials*3/4) / *faultCount)
		// Not a wait: it varies the moment at which the fault strikes.
		time.Sleep(time.Duration(dice.IntN(300)) * time.Millisecond)
		t.Logf("fault %d: %s", i+1, kinds[i%len(kinds)])
		faults[kinds[i%len(kinds)]]()
	}
	o.driveTo(*faultTrials)
	require.EqualValues(t, 1, most.Load(), "agents at work at once")
	require.Zero(t, o.agents(), "stray agents")
	o.checkResults()
	o.awaitRow("SELECT count(*) = 0 FROM parked")
}

func (o *ordeal) front() *server { return o.roles["api"][0] }

// agents counts the sandboxes in which this test's agent is alive.
func (o *ordeal) agents() int {
	sandboxes := map[string]bool{}
	for _, pid := range processesWith(o.marker) {
		if namespace, err := os.Readlink(fmt.Sprintf("/proc/%d/ns/pid", pid)); err == nil {
			sandboxes[namespace] = true
		}
	}
	return len(sandboxes)
}

// driveTo waits until so many trials are judged, and resumes the run as its operator would.
func (o *ordeal) driveTo(judged int) {
	for last, deadline := int64(-1), time.Now(); ; time.Sleep(100 * time.Millisecond) {
		status, text := o.front().request("GET", "/api/runs/"+o.run, "")
		if status == http.StatusOK {
			run := parse[client.Run](o.t, text)
			if run.Counts.Judged >= int64(judged) {
				return
			} else if run.Counts.Judged > last {
				last, deadline = run.Counts.Judged, time.Now().Add(waitLimit)
			}
			if run.Status == client.RunStatusPaused || run.Status == client.RunStatusCompleted {
				o.front().request("POST", "/api/runs/"+o.run+"/resume", "")
			}
		}
		if last >= 0 && time.Now().After(deadline) {
			o.t.Fatalf("the run is stuck: %s\n%s", text, o.postMortem())
		}
	}
}

// postMortem ends the processes, and gives the database's state, and their logs and stacks.
func (o *ordeal) postMortem() string {
	var state string
	err := o.database().Pool.QueryRow(o.t.Context(), `SELECT concat_ws(E'\n', now(),
		(SELECT json_agg(w) FROM (SELECT id, about, draining, seen_at FROM workers) w),
		(SELECT json_agg(t) FROM (SELECT status, phase, claimed, worker, lease_expires_at, not_before
			FROM trials WHERE status <> 'judged' ORDER BY position LIMIT 2) t),
		(SELECT json_agg(a) FROM (SELECT state, wait_event, xact_start, query
			FROM pg_stat_activity WHERE state <> 'idle') a))`).Scan(&state)
	state = fmt.Sprintln(state, err)
	for role, servers := range o.roles {
		for _, s := range servers {
			s.signal(syscall.SIGQUIT)
			state += fmt.Sprintf("== %s\n%s", role, s.logs())
		}
	}
	return state
}

// busy waits for a moment at which a process of the role has a job, and returns that one.
func (o *ordeal) busy(role string) int {
	for deadline := time.Now().Add(10 * time.Second); (role == "agent" || role == "evaluator") &&
		time.Now().Before(deadline); time.Sleep(10 * time.Millisecond) {
		for i, s := range o.roles[role] {
			if len(s.glob("work/*/out-*")) > 0 {
				return i
			}
		}
	}
	return 0
}

func (o *ordeal) faults() map[string]func() {
	restart := func(pid func() int, signal syscall.Signal) func() {
		return func() {
			before := pid()
			require.Positive(o.t, before)
			require.NoError(o.t, syscall.Kill(before, signal))
			require.Eventually(o.t, func() bool {
				status, _ := o.api.request("GET", "/readyz", "")
				return pid() != before && pid() > 0 && status == http.StatusOK
			}, waitLimit, 200*time.Millisecond)
		}
	}
	faults := map[string]func(){
		"restart Postgres": restart(o.postgresPID, syscall.SIGQUIT),
		"kill MinIO":       restart(o.minioPID, syscall.SIGKILL),
		"provider outage": func() {
			o.outage.Store(true)
			defer o.outage.Store(false)
			require.Eventually(o.t, func() bool {
				_, text := o.front().request("GET", "/api/runs/"+o.run, "")
				return strings.Contains(text, `"status":"paused"`)
			}, waitLimit, 100*time.Millisecond)
		},
		"pause a worker past its lease": func() {
			frozen := o.roles["agent"][o.busy("agent")].cmd.Process
			require.NoError(o.t, frozen.Signal(syscall.SIGSTOP))
			// Until it has lost its trial, or the lease is so old that only a lock of its own can have kept it.
			o.awaitRow(`SELECT NOT EXISTS (SELECT FROM trials t JOIN workers w ON w.id = t.worker
				WHERE (w.about ->> 'pid')::integer = $1 AND lease_expires_at > now() - interval '7 seconds')`,
				frozen.Pid)
			require.NoError(o.t, frozen.Signal(syscall.SIGCONT))
		},
	}
	for role, servers := range o.roles {
		faults["kill "+role] = func() {
			i := o.busy(role)
			servers[i].signal(syscall.SIGKILL)
			servers[i] = servers[i].serve("--role", role)
		}
	}
	return faults
}

func (o *ordeal) checkResults() {
	s := o.front()
	ends := map[string]int{}
	for line := range strings.Lines(s.get("/api/runs/" + o.run + "/events")) {
		if data, ok := strings.CutPrefix(line, "data: "); ok {
			if e := parse[client.Event](o.t, data); e.Type == "trial" && *e.Status == "judged" {
				ends[*e.TrialID]++
			}
		}
	}
	trials := parse[client.TrialPage](o.t, s.get("/api/runs/"+o.run+"/trials?limit=1000")).Items
	require.Len(o.t, trials, *faultTrials)
	lost := map[string]int{}
	for _, trial := range trials {
		require.Equal(o.t, "judged null true null null not_measured", verdicts(trial))
		require.Equal(o.t, 1, ends[trial.ID], "results")
		fetch := func(path string, artifacts []client.Artifact) map[string]string {
			files := map[string]string{}
			for _, a := range artifacts {
				files[a.Name] = s.get("/api/trials/" + trial.ID + path + "/artifacts/" + a.Name)
				require.Equal(o.t, a.Sha256, fmt.Sprintf("%x", sha256.Sum256([]byte(files[a.Name]))), a.Name)
			}
			return files
		}
		files := fetch("", trial.Artifacts)
		require.Equal(o.t, trial.Try, parse[client.Trial](o.t, files["result.json"]).Try)
		if trial.EarlierTries == nil {
			require.EqualValues(o.t, 1, trial.Try)
			continue
		}
		require.Len(o.t, *trial.EarlierTries, int(trial.Try)-1, "every try is kept")
		for _, earlier := range *trial.EarlierTries {
			lost[earlier.Reason]++
			if log := fetch(fmt.Sprint("/tries/", earlier.Try), earlier.Artifacts)["terminal.log"]; strings.Contains(
				log, "finished") {
				require.Equal(o.t, log, files["terminal.log"], "a finished agent ran again")
			}
		}
	}
	o.t.Logf("tries that did not count: %v", lost)
	require.NotEmpty(o.t, lost)
}
