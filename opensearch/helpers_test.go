package opensearch_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"
	"github.com/google/go-cmp/cmp/cmpopts"

	"github.com/searchops-dev/searchops/core/fault"
	"github.com/searchops-dev/searchops/core/logs"
	"github.com/searchops-dev/searchops/core/safehttp"
	"github.com/searchops-dev/searchops/opensearch"
	"github.com/searchops-dev/searchops/opensearch/opensearchtest"
)

var (
	ten      = time.Date(2026, 3, 10, 10, 0, 0, 0, time.UTC)
	window   = logs.Range{From: ten, To: ten.Add(time.Hour)}
	baseline = logs.Range{From: ten.Add(-time.Hour), To: ten}
	isError  = logs.MinLevel{Level: logs.Error}
)

// connect gives a provider that counts as it does on a far larger index.
func connect(t testing.TB, connection safehttp.Options, options opensearch.Options) *opensearch.Provider {
	t.Helper()
	provider := asShipped(t, connection, options)
	provider.ScaleDown()
	return provider
}

func asShipped(t testing.TB, connection safehttp.Options, options opensearch.Options) *opensearch.Provider {
	t.Helper()
	client, err := safehttp.New(connection)
	if err != nil {
		t.Fatal(err)
	}
	options.Zone = time.UTC
	provider := opensearch.New(client, options)
	t.Cleanup(func() { provider.Close() })
	return provider
}

func at(t testing.TB, url string) *opensearch.Provider {
	t.Helper()
	return connect(t, safehttp.Options{BaseURL: url}, opensearch.Options{})
}

func direct(t testing.TB) *opensearch.Provider {
	t.Helper()
	return at(t, opensearchtest.URL(t))
}

// reluctant gives a provider that never reads more than the few events that it reads without a plan.
func reluctant(t testing.TB) *opensearch.Provider {
	t.Helper()
	provider := direct(t)
	provider.Budget().Most = provider.Budget().Few
	return provider
}

// documents makes one line of each list of JSON members, a second apart from the start of the window.
func documents(members ...string) []byte {
	var lines []byte
	for i, member := range members {
		lines = fmt.Appendf(lines, `{"@timestamp":%q,%s}`+"\n", ten.Add(time.Duration(i)*time.Second).Format(time.RFC3339), member)
	}
	return lines
}

func properties(members string) string { return `{"properties":{` + members + `}}` }

// add makes an index of one shard.
func add(t testing.TB, index, mapping string, lines []byte) string {
	t.Helper()
	opensearchtest.Create(t, index, mapping, `"number_of_shards":1`)
	opensearchtest.Append(t, index, lines)
	return index
}

func load(t testing.TB, mapping string, members ...string) string {
	t.Helper()
	return add(t, opensearchtest.Name(), mapping, documents(members...))
}

func in(index string, filters ...logs.Filter) logs.Query {
	return logs.Query{Index: index, Range: window, Filter: logs.And(filters...)}
}

func search(t testing.TB, provider logs.Provider, query logs.Query) *logs.Page {
	t.Helper()
	page, err := provider.Search(t.Context(), logs.Search{Query: query, Limit: 100, OldestFirst: true})
	if err != nil {
		t.Fatal(err)
	}
	return page
}

func aggregate(t testing.TB, provider logs.Provider, request logs.Aggregation) *logs.Aggregated {
	t.Helper()
	result, err := provider.Aggregate(t.Context(), request)
	if err != nil {
		t.Fatal(err)
	}
	return result
}

func take(t testing.TB, provider logs.Provider, request logs.CensusRequest) *logs.Census {
	t.Helper()
	census, err := provider.Census(t.Context(), request)
	if err != nil {
		t.Fatal(err)
	}
	return census
}

// messages joins those of a page with blanks.
func messages(page *logs.Page) string {
	var texts []string
	for _, event := range page.Events {
		texts = append(texts, event.Message)
	}
	return strings.Join(texts, " ")
}

func groups(result *logs.Aggregated) string {
	var texts []string
	for _, group := range result.Groups {
		texts = append(texts, fmt.Sprintf("%s=%d", group.Key, group.Count))
	}
	return strings.Join(texts, " ")
}

func same(t testing.TB, what string, want, got any) {
	t.Helper()
	if diff := cmp.Diff(want, got, cmpopts.EquateEmpty()); diff != "" {
		t.Errorf("%s (-want +got):\n%s", what, diff)
	}
}

// caveats checks the codes of all warnings, and whether the answer is partial.
func caveats(t testing.TB, coverage logs.Coverage, partial bool, codes ...string) {
	t.Helper()
	var got []string
	for _, warning := range coverage.Warnings {
		got = append(got, warning.Code)
	}
	if coverage.Partial != partial || !slices.Equal(slices.Compact(got), codes) {
		t.Errorf("want partial=%v and the warnings %v, got partial=%v and %v", partial, codes, coverage.Partial, coverage.Warnings)
	}
}

func fails(t testing.TB, err error, code fault.Code, words string) {
	t.Helper()
	if !fault.Is(err, code) || !strings.Contains(err.Error(), words) || fault.From(err).Hint == "" {
		t.Errorf("want %s about %q with a hint, got %v", code, words, err)
	}
}

func connection(t testing.TB) safehttp.Options {
	t.Helper()
	return safehttp.Options{BaseURL: opensearchtest.URL(t)}
}
