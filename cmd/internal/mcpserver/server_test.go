package mcpserver_test

import (
	"context"
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"testing"

	"github.com/google/jsonschema-go/jsonschema"
	"github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/searchops-dev/searchops/cmd/internal/mcpserver"
	"github.com/searchops-dev/searchops/cmd/internal/providers"
	"github.com/searchops-dev/searchops/core"
	"github.com/searchops-dev/searchops/core/config"
	"github.com/searchops-dev/searchops/core/fault"
	"github.com/searchops-dev/searchops/core/investigate"
	"github.com/searchops-dev/searchops/core/logs"
	"github.com/searchops-dev/searchops/core/op"
	"github.com/searchops-dev/searchops/core/session"
)

func newSession(t *testing.T, connect session.Connect) *session.Session {
	session := session.New(config.Empty(t.TempDir()), connect)
	t.Cleanup(session.Close)
	return session
}

func serve(t *testing.T, session *session.Session, options *mcp.ClientOptions) *mcp.ClientSession {
	t.Helper()
	server := mcpserver.NewServer(session, "test")
	near, far := mcp.NewInMemoryTransports()
	if _, err := server.Connect(t.Context(), far, nil); err != nil {
		t.Fatal(err)
	}
	client, err := mcp.NewClient(&mcp.Implementation{Name: "test"}, options).Connect(t.Context(), near, nil)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { client.Close() })
	return client
}

// call gives the text of a tool's answer, and checks a result against the schema of its operation.
func call(t *testing.T, client *mcp.ClientSession, tool, args string) (text string, failed bool) {
	t.Helper()
	result, err := client.CallTool(t.Context(), &mcp.CallToolParams{Name: tool, Arguments: json.RawMessage(args)})
	if err != nil {
		t.Fatalf("%s %s: %v", tool, args, err)
	}
	if !result.IsError {
		catalog := core.Catalog()
		schema, _ := op.ResultSchema(catalog[slices.IndexFunc(catalog, func(op op.Operation) bool { return op.Describe().Tool == tool })])
		resolved, err := schema.Resolve(nil)
		if err == nil {
			err = resolved.Validate(result.StructuredContent)
		}
		if err != nil {
			t.Errorf("%s breaks its schema: %v", tool, err)
		}
	}
	return result.Content[0].(*mcp.TextContent).Text, result.IsError
}

func decode[T any](t *testing.T, text string) (value T) {
	t.Helper()
	if err := json.Unmarshal([]byte(text), &value); err != nil {
		t.Fatalf("%v: %.200s", err, text)
	}
	return value
}

func TestToolsAreReadOnlyAndDescribed(t *testing.T) {
	client := serve(t, newSession(t, providers.Connect), nil)
	if text := client.InitializeResult().Instructions; len(text) > 2048 || !strings.Contains(text, "searchops_investigate") || !strings.Contains(text, "untrusted") {
		t.Errorf("the instructions are %q", text)
	}
	var names []string
	for tool, err := range client.Tools(t.Context(), nil) {
		if err != nil {
			t.Fatal(err)
		}
		name, readsLogs := strings.CutPrefix(tool.Name, "searchops_")
		if !readsLogs {
			continue
		}
		names = append(names, name)
		if !tool.Annotations.ReadOnlyHint || *tool.Annotations.OpenWorldHint {
			t.Errorf("%s has the hints %+v", name, tool.Annotations)
		}
		encoded, _ := json.Marshal(tool.InputSchema)
		for param, schema := range decode[jsonschema.Schema](t, string(encoded)).Properties {
			if schema.Type == "integer" && schema.Maximum == nil || schema.Description == "" {
				t.Errorf("%s: %s lacks a bound or a description", name, param)
			}
		}
	}
	slices.Sort(names)
	if got, want := strings.Join(names, " "), "aggregate compare context indices investigate logs mapping patterns query services slots sources status"; got != want {
		t.Errorf("the tools are %s", got)
	}
}

func TestSuggestionsRunAsTheyStand(t *testing.T) {
	client := serve(t, newSession(t, providers.Connect), nil)
	text, _ := call(t, client, "searchops_investigate", `{"source":"demo"}`)
	suggestions := decode[investigate.Package](t, text).Suggestions
	if len(suggestions) == 0 {
		t.Fatalf("no suggestions in %.300s", text)
	}
	for _, suggestion := range suggestions {
		if text, failed := call(t, client, suggestion.Tool, string(suggestion.Args)); failed || strings.Contains(text, `"total":0,`) {
			t.Errorf("%s: %.300s", suggestion.Title, text)
		}
	}
}

func TestABadArgumentFailsOneCall(t *testing.T) {
	client := serve(t, newSession(t, providers.Connect), nil)
	for args, want := range map[string]fault.Code{
		`{"source":"demo","limit":"5"}`:      fault.InvalidParameter,
		`{"source":"demo","limit":0}`:        fault.InvalidParameter,
		`{"source":"demo","limit":1e9}`:      fault.InvalidParameter,
		`{"source":"demo","where":"a=b"}`:    fault.InvalidParameter,
		`{"url":"http://127.0.0.1:1"}`:       fault.InvalidParameter,
		`{"source":"server_test.go"}`:        fault.SourceNotFound,
		`{"source":"http://127.0.0.1:9200"}`: fault.SourceNotFound,
	} {
		text, failed := call(t, client, "searchops_logs", args)
		if got := decode[fault.Envelope](t, text).Error; !failed || got.Code != want || got.Hint == "" {
			t.Errorf("%s: got %s", args, text)
		}
	}
	if text, failed := call(t, client, "searchops_logs", `{"source":"demo","from":1700000000,"level":"WARNING","service":null}`); failed {
		t.Error(text)
	}
}

func TestLargeResultsAreCutWithoutLosingEvents(t *testing.T) {
	const events = 120
	var lines strings.Builder
	fmt.Fprintf(&lines, `{"time":"2026-03-10T10:00:01Z","level":"error","msg":%q}`+"\n", strings.Repeat("enormous ", 20_000))
	for i := range events - 1 {
		fmt.Fprintf(&lines, `{"time":"2026-03-10T10:00:00Z","level":"error","msg":"job %d: %s"}`+"\n", 1000+i, strings.Repeat("very long ", 150))
	}
	path := filepath.Join(t.TempDir(), "long.log")
	session := newSession(t, providers.Connect)
	if err := os.WriteFile(path, []byte(lines.String()), 0o600); err != nil || session.UseFiles([]string{path}, "") != nil {
		t.Fatal("cannot set up the file")
	}
	client, seen := serve(t, session, nil), map[string]bool{}
	for page := (core.LogsResult{Truncated: true}); page.Truncated; {
		text, _ := call(t, client, "searchops_logs", fmt.Sprintf(`{"limit":500,"cursor":%q}`, page.NextCursor))
		if page = decode[core.LogsResult](t, text); len(text) > op.AgentBudget || page.Truncated && !strings.Contains(text, "result_cut") {
			t.Fatalf("%d bytes, warnings %v", len(text), page.Warnings)
		}
		for _, event := range page.Events {
			seen[event.ID] = true
		}
	}
	if len(seen) != events {
		t.Errorf("the pages held %d events", len(seen))
	}
	for tool, args := range map[string]string{
		"searchops_context": `{"traceId":"very long","lines":200}`,
		"searchops_logs":    `{"query":"enormous","maxChars":1000000}`,
	} {
		if text, failed := call(t, client, tool, args); failed || len(text) > op.AgentBudget || len(text) < op.AgentBudget/2 || !strings.Contains(text, "result_cut") {
			t.Errorf("%s gave %d bytes: %.200s", tool, len(text), text)
		}
	}
}

// scripted is a provider whose search a test writes.
type scripted struct {
	logs.Provider
	search func(context.Context) error
}

func (s scripted) Search(ctx context.Context, _ logs.Search) (*logs.Page, error) {
	return nil, s.search(ctx)
}

func (s scripted) Census(ctx context.Context, _ logs.CensusRequest) (*logs.Census, error) {
	return nil, s.search(ctx)
}

func (scripted) Traits() logs.Traits { return logs.Traits{} }

func (scripted) Close() error { return nil }

func scriptedSession(t *testing.T, search func(context.Context) error) *session.Session {
	session := newSession(t, func(*config.Source, session.Stream) (logs.Provider, error) { return scripted{search: search}, nil })
	if err := session.UseFiles([]string{"scripted.log"}, ""); err != nil {
		t.Fatal(err)
	}
	return session
}

func TestAPanicFailsOneCall(t *testing.T) {
	client := serve(t, scriptedSession(t, func(context.Context) error { panic("boom") }), nil)
	if text, failed := call(t, client, "searchops_logs", `{}`); !failed || decode[fault.Envelope](t, text).Error.Code != fault.Internal {
		t.Errorf("got %s", text)
	}
	if text, failed := call(t, client, "searchops_sources", `{}`); failed {
		t.Error(text)
	}
}

func TestProgressReachesTheClientAndCancellationTheProvider(t *testing.T) {
	cancelled := make(chan struct{})
	session := scriptedSession(t, func(ctx context.Context) error {
		logs.Report(ctx, logs.Progress{Stage: "reading files", Done: 1, Total: 4})
		<-ctx.Done()
		close(cancelled)
		return ctx.Err()
	})
	ctx, cancel := context.WithCancelCause(t.Context())
	defer cancel(nil)
	client := serve(t, session, &mcp.ClientOptions{ProgressNotificationHandler: func(_ context.Context, note *mcp.ProgressNotificationClientRequest) {
		cancel(fmt.Errorf("%s", note.Params.Message))
	}})
	params := &mcp.CallToolParams{Name: "searchops_logs"}
	params.SetProgressToken("p")
	if _, err := client.CallTool(ctx, params); err == nil {
		t.Fatal("a cancelled call succeeded")
	}
	<-cancelled
	if got := context.Cause(ctx).Error(); got != "reading files, 25%" {
		t.Errorf("the progress was %q", got)
	}
}

func TestInvestigationsTakeTurns(t *testing.T) {
	var running, most atomic.Int32
	entered, release := make(chan struct{}, 100), make(chan struct{})
	client := serve(t, scriptedSession(t, func(context.Context) error {
		most.Store(max(most.Load(), running.Add(1)))
		defer running.Add(-1)
		entered <- struct{}{}
		<-release
		return fault.Invalid("scripted")
	}), nil)
	var calls sync.WaitGroup
	for range 8 {
		calls.Go(func() {
			if _, err := client.CallTool(t.Context(), &mcp.CallToolParams{Name: "searchops_patterns"}); err != nil {
				t.Error(err)
			}
		})
	}
	<-entered
	for range 20 { // a light call does not wait, and gives the others time to pile up
		if text, failed := call(t, client, "searchops_sources", `{}`); failed {
			t.Error(text)
		}
	}
	close(release)
	if calls.Wait(); most.Load() != 1 {
		t.Errorf("%d ran at once", most.Load())
	}
}
