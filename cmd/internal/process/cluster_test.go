package process

import (
	"bytes"
	"encoding/json"
	"errors"
	"net/http"
	"os"
	"os/exec"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/searchops-dev/searchops/core/demo"
	"github.com/searchops-dev/searchops/core/fault"
	"github.com/searchops-dev/searchops/core/investigate"
	"github.com/searchops-dev/searchops/opensearch/opensearchtest"
)

// The second half of the demo's logs, in which its outage begins.
const demoFrom, demoTo = "2026-05-14T14:22:00Z", "2026-05-14T14:44:00Z"

// output gives what a command printed, and its exit status.
func output(t *testing.T, command *exec.Cmd) (string, int) {
	t.Helper()
	printed, err := command.CombinedOutput()
	if _, exited := errors.AsType[*exec.ExitError](err); err != nil && !exited {
		t.Fatal(err)
	}
	return strings.TrimSpace(string(printed)), command.ProcessState.ExitCode()
}

func investigation(t *testing.T, args ...string) (evidence investigate.Package) {
	t.Helper()
	text, _ := output(t, program(t, "searchops", append([]string{"investigate", "--from", demoFrom, "--to", demoTo}, args...)...))
	if err := json.Unmarshal([]byte(text), &evidence); err != nil || len(evidence.Evidence) == 0 {
		t.Fatalf("%v: %.300s", err, text)
	}
	return evidence
}

func TestTheDemoOnACluster(t *testing.T) {
	url := opensearchtest.URL(t)
	var lines bytes.Buffer
	if err := demo.Write(&lines, "outage"); err != nil {
		t.Fatal(err)
	}
	index := opensearchtest.Load(t, opensearchtest.Dynamic, lines.Bytes())
	evidence := investigation(t, "--url", url, "--index", index)

	t.Run("gives the evidence that its file gives", func(t *testing.T) {
		type row struct {
			Pattern, First, Trend string
			Count                 int64
		}
		rows := func(p investigate.Package) (all []row) {
			for _, e := range p.Evidence {
				all = append(all, row{e.Pattern, e.FirstSeen.String(), string(e.Trend), e.Count})
			}
			return all
		}
		// The default package is cut to a size, and a cluster's ids take more of it.
		fromFile := investigation(t, "--source", "demo", "--max-evidence", "50")
		evidence := investigation(t, "--url", url, "--index", index, "--max-evidence", "50")
		if diff := cmp.Diff(rows(fromFile), rows(evidence)) + cmp.Diff(fromFile.Summary.Onset, evidence.Summary.Onset); diff != "" {
			t.Error(diff)
		}
	})
	t.Run("suggests commands that a shell runs", func(t *testing.T) {
		if _, err := exec.LookPath("sh"); err != nil {
			t.Skip("there is no POSIX shell")
		}
		for _, suggestion := range evidence.Suggestions {
			if text, status := output(t, program(t, "sh", "-c", suggestion.Command)); status != 0 || strings.Contains(text, `"total":0,`) {
				t.Errorf("%s: %.300s", suggestion.Command, text)
			}
		}
	})
	t.Run("gives agents what it gives the command line", func(t *testing.T) { compareInterfaces(t, url, index, evidence.TraceIDs[0]) })
}

func compareInterfaces(t *testing.T, url, index, trace string) {
	transport := &mcp.CommandTransport{Command: program(t, "searchops", "mcp", "--url", url)}
	client, err := mcp.NewClient(&mcp.Implementation{Name: "test"}, nil).Connect(t.Context(), transport, nil)
	if err != nil {
		t.Fatal(err)
	}
	defer client.Close()
	place := []string{"index", index}
	scope := slices.Concat(place, []string{"from", demoFrom, "to", demoTo})
	for name, pairs := range map[string][]string{
		"mapping": place, "investigate": scope, "patterns": scope,
		"logs":      slices.Concat(scope, []string{"level", "error", "query", "seats -booking"}),
		"context":   slices.Concat(scope, []string{"traceId", trace}),
		"aggregate": slices.Concat(scope, []string{"groupBy", "service", "interval", "5m"}),
		"query":     slices.Concat(scope, []string{"query", `{"match":{"message":"saturated"}}`}),
		"indices":   {"pattern", index}, "status": nil, "sources": nil,
	} {
		words, args := []string{name, "--url", url}, map[string]string{}
		for pair := range slices.Chunk(pairs, 2) {
			flag := strings.NewReplacer("Id", "-id", "By", "-by").Replace(pair[0])
			words, args[pair[0]] = append(words, "--"+flag, pair[1]), pair[1]
		}
		result, err := client.CallTool(t.Context(), &mcp.CallToolParams{Name: "searchops_" + name, Arguments: args})
		if err != nil {
			t.Fatal(err)
		}
		got := result.Content[0].(*mcp.TextContent).Text
		want, _ := output(t, program(t, "searchops", words...))
		if diff := cmp.Diff(stable(t, want), stable(t, got)); diff != "" || result.IsError {
			t.Errorf("%s: %.200s\n%s", name, got, diff)
		}
	}
}

// stable decodes a result without what other tests change on the shared server.
func stable(t *testing.T, text string) (result map[string]any) {
	if err := json.Unmarshal([]byte(text), &result); err != nil {
		t.Fatalf("%v: %.200s", err, text)
	}
	delete(result, "health")
	indices, _ := result["indices"].([]any)
	for _, index := range indices {
		delete(index.(map[string]any), "bytes")
	}
	return result
}

func TestLoginsAndRefusals(t *testing.T) {
	const canary = "canary-0f3a9c1d"
	events, err := os.ReadFile("testdata/app.log")
	if err != nil {
		t.Fatal(err)
	}
	index := opensearchtest.Load(t, opensearchtest.Dynamic, events)
	gate := opensearchtest.NewProxy(t, func(_ int, w http.ResponseWriter, r *http.Request, server http.Handler) {
		user, password, _ := r.BasicAuth()
		if user+":"+password != "reader:"+canary && r.Header.Get("Authorization") != "Bearer "+canary {
			http.Error(w, `{"error":"refused `+r.Header.Get("Authorization")+" "+password+`"}`, http.StatusUnauthorized)
			return
		}
		server.ServeHTTP(w, r)
	})
	for _, test := range []struct {
		env    []string
		index  string
		status int
		want   string
	}{
		{[]string{"SEARCHOPS_USERNAME=reader", "SEARCHOPS_PASSWORD=" + canary}, index, 0, `"totalMatches":5,`},
		{[]string{"SEARCHOPS_TOKEN=" + canary}, index, 0, `"totalMatches":5,`},
		{nil, index, 4, string(fault.AuthenticationFailed)},
		{[]string{"SEARCHOPS_USERNAME=writer", "SEARCHOPS_PASSWORD=" + canary}, index, 4, string(fault.AuthenticationFailed)},
		{[]string{"SEARCHOPS_TOKEN=" + canary}, index + "-typo", 1, string(fault.IndexNotFound)},
		{[]string{"SEARCHOPS_TOKEN=" + canary}, index + "/_delete_by_query?", 2, string(fault.InvalidParameter)},
	} {
		command := program(t, "searchops", "investigate", "--url", gate.URL, "--index", test.index, "--from", "2026-03-10", "--to", "2026-03-11")
		command.Env = append(command.Env, test.env...)
		text, status := output(t, command)
		if status != test.status || !strings.Contains(text, test.want) || strings.Contains(text, canary) || strings.Contains(text, `"hint":""`) || strings.Contains(text, "hunter2") {
			t.Errorf("%v on %s: exit status %d, %.400s", test.env, test.index, status, text)
		}
	}
}

func TestDoctorPointsAtSpansThatAreNotRead(t *testing.T) {
	url := opensearchtest.URL(t)
	lines := opensearchtest.Load(t, opensearchtest.Dynamic, []byte(readFile(t, sampleLog(t))))
	spans := opensearchtest.Load(t, opensearchtest.Dynamic, []byte(
		`{"traceID":"a1b2c3d4e5f60001","spanID":"00000000000000a1","operationName":"GET /cart","startTime":1773136800000000,"startTimeMillis":1773136800000,"duration":12000,"process":{"serviceName":"cart"}}`+"\n"))
	for index, want := range map[string]string{lines: "has spans that are not read", lines + "," + spans: "spans are read from " + spans} {
		if text, _ := output(t, program(t, "searchops", "doctor", "--url", url, "--index", index)); !strings.Contains(text, want) {
			t.Errorf("no %q in %s", want, text)
		}
	}
}
