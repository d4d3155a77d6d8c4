package bench

import (
	"crypto/rand"
	"fmt"
	"io"
	"maps"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/searchops-dev/searchops/core"
	"github.com/searchops-dev/searchops/core/op"
	"github.com/searchops-dev/searchops/opensearch/opensearchtest"
)

// call is one use of an operation. Its name is the operation's path, and after a colon what sets the use apart.
type call struct {
	name string
	args map[string]string
	// input ends the secret that goes to standard input.
	input string
	// undo is a command that is run and timed with the call, so that the call can be repeated.
	undo string
}

// secret is new each time, as a key cannot be replaced by itself.
func (c call) secret() string {
	if c.input == "" {
		return ""
	}
	return rand.Text() + c.input
}

const leaderPattern = "Broker <ip>:<port> is not the leader for partition <num>"

// logCalls hold the arguments beyond index and window.
var logCalls = []call{
	{name: "investigate"},
	{name: "patterns"},
	{name: "slots", args: map[string]string{"pattern": leaderPattern}},
	{name: "logs", args: map[string]string{"level": "error", "query": "leader"}},
	{name: "logs:dql", args: map[string]string{"dql": "service:(tracking or billing) and host.name:*-1* and duration_ms > 20"}},
	{name: "logs:slowest", args: map[string]string{"order": "slowest"}},
	{name: "context", args: map[string]string{"timestamp": "2026-06-02T13:15:00Z"}},
	{name: "context:trace", args: map[string]string{"traceId": "TRACE"}},
	{name: "aggregate", args: map[string]string{"groupBy": "host.name", "interval": "1m"}},
	{name: "aggregate:p95", args: map[string]string{"groupBy": "service,host.name", "metric": "p95", "sort": "metric", "baseline": "previous"}},
	{name: "compare", args: map[string]string{"dql": "duration_ms > 500"}},
	{name: "compare:baseline", args: map[string]string{"baseline": "previous"}},
	{name: "services"},
	{name: "query"},
	{name: "sources"},
	{name: "status"},
	{name: "indices"},
	{name: "mapping"},
	{name: "doctor"},
}

// otherCalls read no events, so that one size of input does for them.
var otherCalls = []call{
	{name: "world sources"},
	{name: "world status"},
	{name: "world read", args: map[string]string{"source": "deploys", "endpoint": "current"}},
	{name: "world snapshot", args: map[string]string{"source": "deploys", "endpoint": "current"}},
	{name: "world history"},
	{name: "world show", args: map[string]string{"id": "SNAPSHOT"}},
	{name: "world diff", args: map[string]string{"before": "SNAPSHOT", "after": "now"}},
	{name: "world prune", args: map[string]string{"before": "1y"}},
	{name: "web search", args: map[string]string{"query": "not the leader"}},
	{name: "web keys list"},
	{name: "web keys add", input: "a-second-key-0002", undo: "web keys remove 0002 --yes"},
	{name: "web keys replace", args: map[string]string{"name": "SEARCHOPS_WEB_KEY_1", "yes": "true"}, input: "a-first-key-0001"},
	{name: "web keys test"},
	{name: "mutes list"},
	{name: "mutes add", args: map[string]string{"source": "demo", "pattern": leaderPattern}, undo: "mutes remove --id MUTE"},
	{name: "views list"},
	{name: "views add", args: map[string]string{"name": "mine", "source": "demo"}, undo: "views remove mine"},
	{name: "credentials list"},
	{name: "credentials set", args: map[string]string{"ref": "SOME_REF"}, input: "some-secret", undo: "credentials remove SOME_REF"},
}

func (c call) operation() op.Operation {
	path, _, _ := strings.Cut(c.name, ":")
	for _, entry := range core.Catalog() {
		if entry.Describe().Path == path {
			return entry
		}
	}
	return nil
}

func TestEveryOperationIsTimed(t *testing.T) {
	for _, entry := range core.Catalog() {
		path := entry.Describe().Path
		if !slices.ContainsFunc(slices.Concat(logCalls, otherCalls), func(c call) bool { return c.name == path || strings.HasPrefix(c.undo, path) }) {
			t.Errorf("no benchmark calls %s", path)
		}
	}
}

// BenchmarkCommands times each operation as a process of its own, as a call to a running MCP server and in the console.
func BenchmarkCommands(b *testing.B) {
	l := newLab(b)
	for _, size := range []struct {
		name          string
		events, times int
	}{{"small", smallEvents, 1}, {"large", *largeEvents, 1}, {"tenfold", *largeEvents, 10}} {
		if size.times > 1 && !*tenfold {
			continue
		}
		lastTrace := func(events int) *strings.Replacer {
			var trace string
			incident(events, func(e *event) { trace = e.trace })
			return strings.NewReplacer("TRACE", trace)
		}
		b.Run(size.name+"-file", func(b *testing.B) {
			onFiles := slices.DeleteFunc(slices.Clone(logCalls), func(c call) bool { return c.name == "query" })
			path := l.file(b, "events.log", size.events*size.times, writeTimedJSON)
			l.timeCalls(b, onFiles, lastTrace(size.events*size.times), "", path)
			b.Run("console", func(b *testing.B) { l.timeConsole(b, "", path) })
		})
		b.Run(size.name+"-index", func(b *testing.B) {
			url := opensearchtest.URL(b)
			index := cloned(b, load(b, opensearchtest.ECS, size.events, writeTimedJSON), size.times)
			l.timeCalls(b, logCalls, lastTrace(size.events), index, "--url", url)
			b.Run("console", func(b *testing.B) { l.timeConsole(b, index, "--url", url, "--index", index) })
		})
	}
	b.Run("no-logs", func(b *testing.B) { l.timeCalls(b, otherCalls, l.setUpServices(b), "") })
}

// setUpServices configures a local server as the status API and the web search,
// and gives what the capitals in otherCalls stand for.
func (l lab) setUpServices(b *testing.B) *strings.Replacer {
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
		_, _ = io.WriteString(w, `{"version":"5.2.0","results":[],"key":{"usage":1}}`)
	}))
	b.Cleanup(server.Close)
	folder := filepath.Join(l.folder, "searchops")
	settings := fmt.Sprintf("web = { enabled = true, base_url = %q }\n[world.sources.deploys]\nbase_url = %[1]q\nendpoints.current = { path = '/', fields.version = '/version' }\n", server.URL)
	if err := os.MkdirAll(folder, 0o700); err != nil {
		b.Fatal(err)
	}
	if err := os.WriteFile(filepath.Join(folder, "config.toml"), []byte(settings), 0o600); err != nil {
		b.Fatal(err)
	}
	id := func(output string) string { return regexp.MustCompile(`"id":"(\w+)"`).FindStringSubmatch(output)[1] }
	l.run(b, "a-first-key-0001", l.binary, "web", "keys", "add")
	return strings.NewReplacer(
		"SNAPSHOT", id(l.run(b, "", l.binary, "world", "snapshot", "deploys", "current")),
		"MUTE", id(l.run(b, "", l.binary, "mutes", "add", "--source", "demo", "--pattern", leaderPattern)),
	)
}

func (l lab) timeCalls(b *testing.B, calls []call, values *strings.Replacer, index string, source ...string) {
	transport := &mcp.CommandTransport{Command: l.command(b, l.binary, append([]string{"mcp"}, source...)...)}
	client, err := mcp.NewClient(&mcp.Implementation{Name: "bench"}, nil).Connect(b.Context(), transport, nil)
	if err != nil {
		b.Fatal(err)
	}
	defer client.Close()
	for _, c := range calls {
		b.Run(c.name, func(b *testing.B) {
			entry := c.operation()
			if entry == nil {
				b.Fatal("there is no such operation")
			}
			wanted := map[string]string{}
			if len(source) > 0 {
				wanted = map[string]string{"index": index, "from": windowFrom, "to": windowTo}
			}
			maps.Copy(wanted, c.args)
			words, args := arguments(entry, wanted, values)
			jobs := map[string]func(){"command-ms": func() { l.run(b, c.secret(), l.binary, append(words, source...)...) }}
			if c.undo != "" {
				do := jobs["command-ms"]
				jobs = map[string]func(){"and-undo-ms": func() {
					do()
					l.run(b, "", l.binary, strings.Fields(values.Replace(c.undo))...)
				}}
			}
			if tool := entry.Describe().Tool; tool != "" {
				jobs["mcp-ms"] = func() {
					if result, err := client.CallTool(b.Context(), &mcp.CallToolParams{Name: tool, Arguments: args}); err != nil || result.IsError {
						b.Fatal(err, result)
					}
				}
			}
			timeInTurns(b, index, jobs)
		})
	}
}

// arguments gives those of the wanted values that an operation takes, as a command's words and as a tool's arguments.
func arguments(entry op.Operation, wanted map[string]string, values *strings.Replacer) (words []string, args map[string]string) {
	words, args = strings.Fields(entry.Describe().Path), map[string]string{}
	for _, param := range entry.Params() {
		value := values.Replace(wanted[param.Name])
		if value == "" {
			continue
		}
		if args[param.Name] = value; param.Arg == "" {
			value = "--" + param.Flag + "=" + value
		}
		words = append(words, value)
	}
	return words, args
}
