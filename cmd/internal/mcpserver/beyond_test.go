package mcpserver_test

import (
	"fmt"
	"net/http"
	"net/http/httptest"
	"slices"
	"strings"
	"testing"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/searchops-dev/searchops/cmd/internal/providers"
	"github.com/searchops-dev/searchops/core/config"
	"github.com/searchops-dev/searchops/core/op"
	"github.com/searchops-dev/searchops/core/session"
	"github.com/searchops-dev/searchops/core/world"
)

// serveBeyond has one mock as both a status API and the search service, each with more to say than fits.
func serveBeyond(t *testing.T, web bool) *mcp.ClientSession {
	long := strings.Repeat("word ", 800)
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
		fmt.Fprintf(w, `{"build":9007199254740993,"notes":[%s"end"],"answer":%q,"results":[]}`, strings.Repeat(`"`+long+`",`, 14), strings.Repeat(long, 20))
	}))
	t.Cleanup(server.Close)
	text := fmt.Sprintf(`web = { enabled = %t, base_url = %q }
		[world.sources.d]
		base_url = %[2]q
		endpoints.e = { path = "/", fields = { build = "/build", notes = "/notes" }, query.n = { type = "integer", default = 1, max = 5 } }`, web, server.URL)
	configuration, err := config.Parse([]byte(text), "config.toml", t.TempDir())
	if err != nil {
		t.Fatal(err)
	}
	session := session.New(configuration, providers.Connect)
	t.Cleanup(session.Close)
	return serve(t, session, nil)
}

func TestWebSearchIsOfferedOnlyWhenEnabledAndKeysNever(t *testing.T) {
	want := []string{"worldsense_diff", "worldsense_history", "worldsense_read", "worldsense_show", "worldsense_snapshot", "worldsense_sources", "worldsense_status"}
	for web, want := range map[bool][]string{false: want, true: append([]string{"web_search"}, want...)} {
		var names []string
		for tool, err := range serveBeyond(t, web).Tools(t.Context(), nil) {
			if err == nil && !strings.HasPrefix(tool.Name, "searchops_") {
				names = append(names, tool.Name)
			}
		}
		if slices.Sort(names); !slices.Equal(names, want) {
			t.Errorf("with web search %t: %v", web, names)
		}
	}
}

func TestWorldAndWebToolsFitTheirSchemasAndTheBudget(t *testing.T) {
	client := serveBeyond(t, true)
	text, _ := call(t, client, "worldsense_snapshot", `{"source":"d","endpoint":"e","params":{"n":2}}`)
	id := decode[world.Observation](t, text).ID
	for _, c := range [][3]string{
		{"worldsense_sources", `{}`, `"fields":["build","notes"]`},
		{"worldsense_status", `{"source":"d"}`, `"ok":true`},
		{"worldsense_read", `{"source":"d","endpoint":"e"}`, `"data":{"build":9007199254740993}`},
		{"worldsense_history", `{}`, `"params":{"n":"2"}`},
		{"worldsense_show", `{"id":"` + id + `"}`, `"data_byte_limit"`},
		{"worldsense_diff", `{"before":"` + id + `","after":"now"}`, `"same":true`},
		{"web_search", `{"query":"q","search_depth":"fast","max_results":2}`, `"resultsTruncated":true`},
	} {
		if text, failed := call(t, client, c[0], c[1]); failed || len(text) > op.AgentBudget || !strings.Contains(text, c[2]) {
			t.Errorf("%s: %d bytes: %.400s", c[0], len(text), text)
		}
	}
	for _, name := range []string{"url", "path", "method", "headers"} {
		if text, failed := call(t, client, "worldsense_read", `{"source":"d","endpoint":"e","`+name+`":"x"}`); !failed {
			t.Errorf("%s was taken: %.200s", name, text)
		}
	}
}

func TestTheListOfToolsIsSmallAndPlain(t *testing.T) {
	// About 5,000 tokens. The second list has the tools for status APIs and web search too.
	for most, client := range map[int]*mcp.ClientSession{19_000: serve(t, newSession(t, providers.Connect), nil), 25_000: serveBeyond(t, true)} {
		list, err := client.ListTools(t.Context(), nil)
		if err != nil {
			t.Fatal(err)
		}
		encoded, _ := op.Encode(list)
		if len(encoded) > most || strings.Contains(string(encoded), `"type":[`) {
			t.Errorf("the list has %d bytes, or a list of types", len(encoded))
		}
	}
}

func TestStatusAPIToolsAreListedOnlyWhenOneIsConfigured(t *testing.T) {
	for tool, err := range serve(t, newSession(t, providers.Connect), nil).Tools(t.Context(), nil) {
		if err != nil || !strings.HasPrefix(tool.Name, "searchops_") {
			t.Fatalf("got %+v, %v", tool, err)
		}
	}
}
