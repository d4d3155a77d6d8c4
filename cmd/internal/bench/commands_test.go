package bench

import (
	"maps"
	"slices"
	"testing"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/searchops-dev/searchops/core"
	"github.com/searchops-dev/searchops/core/op"
	"github.com/searchops-dev/searchops/opensearch/opensearchtest"
)

// calls are the arguments of each operation that is timed, beyond index and window.
var calls = map[op.Operation]map[string]string{
	core.Investigate: {},
	core.Patterns:    {},
	core.Logs:        {"level": "error", "query": "leader"},
	core.Context:     {"timestamp": "2026-06-02T13:15:00Z"},
	core.Aggregate:   {"groupBy": "host.name", "interval": "1m"},
	core.Mapping:     {},
	core.Status:      {},
}

// BenchmarkCommands times each operation as a process of its own, and as a call to a running MCP server.
func BenchmarkCommands(b *testing.B) {
	l := newLab(b)
	for _, size := range []struct {
		name   string
		events int
	}{{"small", smallEvents}, {"large", largeEvents}} {
		b.Run(size.name+"-file", func(b *testing.B) { l.timeCalls(b, "", l.file(b, "events.log", size.events, writeJSON)) })
		b.Run(size.name+"-index", func(b *testing.B) {
			l.timeCalls(b, load(b, opensearchtest.ECS, size.events), "--url", opensearchtest.URL(b))
		})
	}
}

func (l lab) timeCalls(b *testing.B, index string, source ...string) {
	transport := &mcp.CommandTransport{Command: l.command(b, l.binary, append([]string{"mcp"}, source...)...)}
	client, err := mcp.NewClient(&mcp.Implementation{Name: "bench"}, nil).Connect(b.Context(), transport, nil)
	if err != nil {
		b.Fatal(err)
	}
	defer client.Close()
	for _, entry := range core.Catalog() {
		if calls[entry] == nil {
			continue
		}
		wanted := map[string]string{"index": index, "from": windowFrom, "to": windowTo}
		maps.Copy(wanted, calls[entry])
		words, args := slices.Concat([]string{entry.Describe().Path}, source), map[string]string{}
		for _, param := range entry.Params() {
			if value := wanted[param.Name]; value != "" {
				words, args[param.Name] = append(words, "--"+param.Flag, value), value
			}
		}
		b.Run(entry.Describe().Path, func(b *testing.B) {
			timeInTurns(b, index, map[string]func(){"command-ms": l.job(b, l.binary, words...), "mcp-ms": func() {
				if result, err := client.CallTool(b.Context(), &mcp.CallToolParams{Name: entry.Describe().Tool, Arguments: args}); err != nil || result.IsError {
					b.Fatal(err, result)
				}
			}})
		})
	}
}
