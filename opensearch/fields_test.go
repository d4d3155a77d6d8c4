package opensearch_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/searchops-dev/searchops/core/fault"
	"github.com/searchops-dev/searchops/core/logs"
	"github.com/searchops-dev/searchops/core/safehttp"
	"github.com/searchops-dev/searchops/opensearch"
	"github.com/searchops-dev/searchops/opensearch/opensearchtest"
)

func TestFiltersOnAwkwardMappings(t *testing.T) {
	t.Parallel()
	long := strings.Repeat("very ", 60) + "long"
	for name, c := range map[string]struct {
		mapping   string
		documents []string
		filter    logs.Filter
		// want lists the messages that are found.
		want     string
		warnings []string
	}{
		"every spelling of a level": {
			documents: []string{`"level":"ERROR","message":"a"`, `"level":"eRRor","message":"b"`, `"level":"ERR","message":"c"`, `"level":"FATAL","message":"d"`,
				`"level":"ERROR+2","message":"e"`, `"level":"50","message":"f"`, `"level":"warn","message":"x"`},
			filter: isError, want: "a b c d e f",
		},
		"a level that nobody knows": {
			documents: []string{`"level":"SEV-HIGH","message":"x"`}, filter: isError, warnings: []string{"level_unknown"},
		},
		"an empty level beside a number, as Data Prepper writes it": {
			documents: []string{`"severityText":"","severityNumber":17,"body":"a"`, `"severityText":"","severityNumber":9,"body":"x"`, `"severityText":"ERROR","body":"b"`},
			filter:    isError, want: "a b",
		},
		"pino levels": {
			documents: []string{`"level":30,"message":"x"`, `"level":50,"message":"a"`, `"level":60,"message":"b"`}, filter: isError, want: "a b", warnings: []string{"level_scale"},
		},
		"syslog levels": {
			documents: []string{`"level":3,"message":"a"`, `"level":5,"message":"x"`, `"level":7,"message":"x"`}, filter: isError, want: "a", warnings: []string{"level_scale"},
		},
		"no level field": {
			documents: []string{`"message":"[ERROR] a"`, `"message":"no error"`}, filter: isError, want: "[ERROR] a", warnings: []string{"level_from_text"},
		},
		"a level in some events only": {
			documents: []string{`"level":"error","message":"a"`, `"message":"ERROR b"`, `"level":"info","message":"ERROR x"`},
			filter:    isError, want: "a ERROR b", warnings: []string{"level_from_text"},
		},
		"fields that a template maps and no event has": {
			mapping:   properties(`"message":{"type":"text"},"log.level":{"type":"keyword"},"service.name":{"type":"keyword"}`),
			documents: []string{`"level":"error","app":"shop","msg":"a"`, `"level":"info","app":"shop","msg":"x"`},
			filter:    logs.All{isError, logs.Equals{Field: "service", Value: "shop"}}, want: "a",
		},
		"two shippers in one index": {
			documents: []string{`"log.level":"error","message":"q 1"`, `"level":50,"msg":"q 2"`, `"level":30,"msg":"q 3"`, `"level":50,"msg":"x"`},
			filter:    logs.All{isError, logs.Text{Phrase: "q"}}, want: "q 1 q 2", warnings: []string{"level_from_text"},
		},
		"Serilog leaves out its default level": {
			documents: []string{`"@l":"Error","@m":"x"`, `"@m":"a"`}, filter: logs.Equals{Field: "level", Value: "info"}, want: "a",
		},
		"a field that is stored and not mapped": {
			mapping:   `{"dynamic":false,"properties":{"@timestamp":{"type":"date"},"message":{"type":"text"}}}`,
			documents: []string{`"pod":"p","message":"x"`}, filter: logs.Equals{Field: "pod", Value: "p"}, warnings: []string{"field_not_found"},
		},
		"an object": {
			documents: []string{`"pod":{"name":"p"},"message":"x"`}, filter: logs.Equals{Field: "pod", Value: "p"}, warnings: []string{"field_not_found"},
		},
		"a field that is not indexed": {
			mapping:   properties(`"pod":{"type":"keyword","index":false,"doc_values":false}`),
			documents: []string{`"pod":"p","message":"a"`, `"pod":"q","message":"x"`}, filter: logs.Equals{Field: "pod", Value: "p"}, want: "a",
		},
		"a value past ignore_above": {
			documents: []string{`"note":"` + long + `","message":"a"`, `"note":"` + long + `er","message":"x"`}, filter: logs.Equals{Field: "note", Value: long}, want: "a",
		},
		"a phrase without positions": {
			mapping:   properties(`"message":{"type":"text","index_options":"docs"}`),
			documents: []string{`"message":"connection refused"`, `"message":"refused connection"`}, filter: logs.Text{Phrase: "Connection Refused"}, want: "connection refused",
		},
		"part of a wildcard field": {
			mapping:   properties(`"message":{"type":"wildcard"}`),
			documents: []string{`"message":"GET /api/v1/pay failed"`, `"message":"x"`}, filter: logs.Text{Phrase: "get /api/v1"}, want: "GET /api/v1/pay failed",
		},
		"words that an analyser stems": {
			mapping:   properties(`"message":{"type":"text","analyzer":"english"}`),
			documents: []string{`"message":"it refused"`, `"message":"it refuses"`}, filter: logs.Text{Phrase: "refused"}, want: "it refused",
		},
		"text joined by an underscore": {
			documents: []string{`"message":"connection_refused"`, `"message":"x"`}, filter: logs.Text{Phrase: "refused"}, want: "connection_refused",
		},
		"text in a stack trace": {
			documents: []string{`"message":"a","stack_trace":"java.io.IOException: gone"`, `"message":"x"`}, filter: logs.Text{Phrase: "IOException"}, want: "a",
		},
		"more words than clauses": {
			documents: []string{`"message":"w w"`}, filter: logs.Text{Phrase: strings.Repeat("w ", 1100)},
		},
		"aliases": {
			mapping:   properties(`"lvl2":{"type":"keyword"},"what":{"type":"text"},"level":{"type":"alias","path":"lvl2"},"message":{"type":"alias","path":"what"}`),
			documents: []string{`"lvl2":"error","what":"a"`, `"lvl2":"info","what":"x"`}, filter: isError, want: "a",
		},
		"messages that are no strings": {
			documents: []string{`"message":["a","b"]`, `"message":42`, `"message":true`}, want: "a\nb 42 true",
		},
		"a message that is an object": {
			documents: []string{`"message":{"a":1}`}, want: `{"@timestamp":"2026-03-10T10:00:00Z","message":{"a":1}}`,
		},
		"one of several values": {
			documents: []string{`"service":["web","shop"],"message":"a"`, `"service":"web","message":"x"`}, filter: logs.Equals{Field: "service", Value: "shop"}, want: "a",
		},
		"nested": {
			mapping:   properties(`"k":{"type":"nested","properties":{"v":{"type":"keyword"}}}`),
			documents: []string{`"k":[{"v":"1"},{"v":"2"}],"message":"a"`, `"k":[{"v":"1"}],"message":"x"`}, filter: logs.Equals{Field: "k.v", Value: "2"}, want: "a",
		},
		"flat_object": {
			mapping:   properties(`"fo":{"type":"flat_object"}`),
			documents: []string{`"fo":{"app":"shop"},"message":"a"`, `"fo":{"app":"web"},"message":"x"`}, filter: logs.Equals{Field: "fo.app", Value: "shop"}, want: "a",
		},
		"no _source": {
			mapping:   `{"_source":{"enabled":false}}`,
			documents: []string{`"level":"error","message":"a"`, `"level":"info","message":"x"`}, filter: isError, want: "a",
		},
		"booleans, addresses and dates": {
			mapping:   properties(`"ok":{"type":"boolean"},"ip":{"type":"ip"},"due":{"type":"date"}`),
			documents: []string{`"ok":false,"ip":"10.0.0.9","due":"2026-05-01","message":"a"`, `"ok":true,"ip":"10.0.0.9","due":"2026-05-01","message":"x"`},
			filter: logs.All{
				logs.Any{logs.Equals{Field: "ok", Value: "false"}, logs.Equals{Field: "ok", Value: "maybe"}, logs.Equals{Field: "ip", Value: "nowhere"}},
				logs.Compare{Field: "ip", Op: logs.AtMost, Value: "10.0.0.10"}, logs.Compare{Field: "due", Op: logs.AtLeast, Value: "2026-04-30"},
			},
			want: "a",
		},
		"a number too large for its field": {
			mapping:   properties(`"status":{"type":"short"}`),
			documents: []string{`"status":200,"message":"a"`},
			filter:    logs.All{logs.Not{Filter: logs.Equals{Field: "status", Value: "70000"}}, logs.Compare{Field: "status", Op: logs.AtMost, Value: "1e12"}}, want: "a",
		},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			if c.mapping == "" {
				c.mapping = opensearchtest.Dynamic
			}
			index, cluster := load(t, c.mapping, c.documents...), direct(t)
			page := search(t, cluster, in(index, c.filter))
			same(t, "messages", c.want, messages(page))
			caveats(t, page.Coverage, false, c.warnings...)
			counted := int64(0)
			for _, p := range take(t, cluster, logs.CensusRequest{Query: in(index, c.filter)}).Patterns {
				counted += p.Total().Window.Count
				if len(page.Events) == 1 && !p.Template.Match([]byte(page.Events[0].Text())) {
					t.Errorf("the census found %q", p.Template)
				}
			}
			same(t, "events in the census", page.Total, counted)
		})
	}
}

func TestTypesThatDifferByIndex(t *testing.T) {
	t.Parallel()
	prefix, cluster := opensearchtest.Name(), direct(t)
	add(t, prefix+"-a", opensearchtest.Dynamic, documents(`"level":"error","svc":"shop","code":"99","message":"a"`, `"level":"info","svc":"shop","code":"503","message":"b"`))
	add(t, prefix+"-b", opensearchtest.ECS, documents(`"level":50,"svc":"shop","code":503,"msg":"c"`, `"level":30,"svc":"web","code":200,"msg":"d"`))
	index := prefix + "-*"

	page := search(t, cluster, in(index, isError))
	same(t, "errors", int64(2), page.Total)
	caveats(t, page.Coverage, false, "level_scale")
	same(t, "at least 500", "c b", messages(search(t, cluster, in(index, logs.Compare{Field: "code", Op: logs.AtLeast, Value: "500"}))))
	same(t, "keyword and text", "shop=3 web=1", groups(aggregate(t, cluster, logs.Aggregation{Query: in(index), GroupBy: "svc", Limit: 9})))
	same(t, "long and text", "503=2 200=1 99=1", groups(aggregate(t, cluster, logs.Aggregation{Query: in(index), GroupBy: "code", Limit: 9})))
	same(t, "a sum over both", 1305.0, *aggregate(t, cluster, logs.Aggregation{Query: in(index), Metric: logs.Sum, MetricField: "code"}).Value)

	_, err := cluster.RawSearch(t.Context(), logs.RawSearch{Query: in(index), Size: 5, Sort: []string{"code"}})
	fails(t, err, fault.InvalidParameter, "long in "+prefix+"-b")
	raw, err := cluster.RawSearch(t.Context(), logs.RawSearch{Query: in(index, isError), Aggregations: []byte(`{"s":{"terms":{"field":"svc.keyword"}}}`)})
	if err != nil || raw.Total != 2 {
		t.Fatalf("got %+v, %v", raw, err)
	}
	caveats(t, raw.Coverage, false, "field_not_found", "level_scale")

	schema, err := cluster.Schema(t.Context(), index)
	if err != nil {
		t.Fatal(err)
	}
	same(t, "a conflict", logs.FieldType{Path: "code", Type: "long|text", Groupable: true}, schema.Types[1])
}

func TestGroupingOnAwkwardMappings(t *testing.T) {
	t.Parallel()
	long := strings.Repeat("x", 300)
	index := load(t, properties(`"fo":{"type":"flat_object"},"k":{"type":"nested"},"n":{"type":"long"}`),
		`"note":"`+long+`","tags":["a","b"],"fo":{"app":"shop"},"k":[{"v":"1"}],"n":1,"ok":true,"ratio":0.1`,
		`"note":"`+long+`","tags":"a","fo":{"app":"shop"},"n":0.9`,
		`"note":"short","n":0.9`,
	)
	cluster := direct(t)
	for field, want := range map[string]string{"note": long + "=2 short=1", "tags": "a=2 b=1", "fo.app": "shop=2", "k.v": "1=1", "ok": "true=1", "ratio": "0.1=1", "nowhere": ""} {
		same(t, field, want, groups(aggregate(t, cluster, logs.Aggregation{Query: in(index), GroupBy: field, Limit: 9})))
	}
	caveats(t, aggregate(t, cluster, logs.Aggregation{Query: in(index), GroupBy: "tags", Limit: 9}).Coverage, false, "multi_valued")
	caveats(t, aggregate(t, cluster, logs.Aggregation{Query: in(index), GroupBy: "nowhere", Limit: 9}).Coverage, false, "field_not_found")
	caveats(t, aggregate(t, cluster, logs.Aggregation{Query: in(index), Metric: logs.Sum, MetricField: "n"}).Coverage, false, "fractions_dropped")
	same(t, "the average of words", (*float64)(nil), aggregate(t, cluster, logs.Aggregation{Query: in(index), Metric: logs.Avg, MetricField: "note"}).Value)
	same(t, "by index", index+"=3", groups(aggregate(t, cluster, logs.Aggregation{Query: in(index), GroupBy: "_index", Limit: 9})))
}

func TestLargeCountsAreRightOrSaySo(t *testing.T) {
	t.Parallel()
	var lines []byte
	for i := range 12_000 {
		// The value that leads overall is an ordinary one in each shard.
		lines = fmt.Appendf(lines, `{"@timestamp":"2026-03-10T10:%02d:00Z","even":"v%d","unique":"u%d","n":%d}`+"\n", i/200, min(i%501, 499), i, i%7)
	}
	index, cluster := opensearchtest.Load(t, opensearchtest.Keywords, lines), direct(t)
	same(t, "a total past 10,000", int64(12_000), search(t, cluster, in(index)).Total)
	top := aggregate(t, cluster, logs.Aggregation{Query: in(index), GroupBy: "even", Limit: 1})
	same(t, "the largest group", "v499=46", groups(top))
	caveats(t, top.Coverage, false)
	caveats(t, aggregate(t, cluster, logs.Aggregation{Query: in(index), GroupBy: "unique", Limit: 3}).Coverage, false, "approximate_counts")
	caveats(t, aggregate(t, cluster, logs.Aggregation{Query: in(index), Metric: logs.Cardinality, MetricField: "unique"}).Coverage, false, "approximate_counts")
	same(t, "text compared among too many values to list", int64(11), search(t, cluster, in(index, logs.Compare{Field: "unique", Op: logs.AtLeast, Value: "u999"})).Total)

	// The same query gives up to 200 events with one time, on two shards.
	seen := map[string]bool{}
	for request := (logs.Search{Query: in(index), Limit: 490}); ; {
		page, err := cluster.Search(t.Context(), request)
		if err != nil {
			t.Fatal(err)
		}
		for _, event := range page.Events {
			if seen[event.ID] {
				t.Fatalf("%s is listed twice", event.ID)
			}
			seen[event.ID] = true
		}
		if request.Cursor = page.NextCursor; page.NextCursor == "" {
			break
		}
	}
	same(t, "events on all pages", 12_000, len(seen))
}

func TestAProfileNamesTheFields(t *testing.T) {
	t.Parallel()
	index := load(t, opensearchtest.Dynamic, `"what":"a","how":"error","message":"x"`)
	cluster := connect(t, safehttp.Options{BaseURL: opensearchtest.URL(t)}, opensearch.Options{
		DefaultIndex: index, Profile: logs.Profile{logs.RoleMessage: "what", logs.RoleLevel: "how", logs.RoleService: "typo"},
	})
	page := search(t, cluster, in("", isError))
	same(t, "messages", "a", messages(page))
	same(t, "binding", logs.Binding{Name: "what", Origin: logs.FromProfile}, page.Fields[logs.RoleMessage])
	caveats(t, page.Coverage, false, "field_not_found")
}

func TestSecretFieldsStayOutOfRequests(t *testing.T) {
	t.Parallel()
	index := load(t, properties(`"password":{"type":"keyword","copy_to":"everything"},"everything":{"type":"text","fields":{"raw":{"type":"keyword"}}},
		"pw":{"type":"alias","path":"password"},"all":{"type":"alias","path":"everything"},"path":{"type":"keyword"},"file":{"properties":{"copy_to":{"type":"alias","path":"path"}}}`),
		`"password":"hunter2","path":"/","message":"hello"`)
	proxy := opensearchtest.NewProxy(t, nil)
	cluster := at(t, proxy.URL)
	for _, field := range []string{"password", "pw", "everything", "everything.raw", "all"} {
		raw := func(search logs.RawSearch) error {
			search.Query = in(index)
			_, err := cluster.RawSearch(t.Context(), search)
			return err
		}
		_, grouped := cluster.Aggregate(t.Context(), logs.Aggregation{Query: in(index), GroupBy: field, Limit: 5})
		_, filtered := cluster.Search(t.Context(), logs.Search{Query: in(index, logs.Compare{Field: field, Op: logs.AtLeast, Value: "h"})})
		for _, err := range []error{
			grouped, filtered, raw(logs.RawSearch{Sort: []string{field + ":desc"}}),
			raw(logs.RawSearch{Clause: fmt.Appendf(nil, `{"prefix":{%q:"hun"}}`, field)}),
			raw(logs.RawSearch{Clause: fmt.Appendf(nil, `{"query_string":{"query":"a OR +%s :hun*"}}`, field)}),
			raw(logs.RawSearch{Aggregations: fmt.Appendf(nil, `{"a":{"terms":{"field":%q}}}`, field)}),
		} {
			fails(t, err, fault.InvalidParameter, "secret field")
		}
	}
	for _, request := range proxy.Requests() {
		if strings.HasSuffix(request.URL.Path, "/_search") {
			t.Errorf("%s was sent", request.Body)
		}
	}
	for query, want := range map[string]int64{"hun*": 0, "hel*": 1} {
		found, err := cluster.RawSearch(t.Context(), logs.RawSearch{Query: in(index), Clause: fmt.Appendf(nil, `{"query_string":{"query":%q}}`, query)})
		if err != nil || found.Total != want {
			t.Errorf("%s without a field gives %+v, %v", query, found, err)
		}
	}
	same(t, "an ordinary alias", "/=1", groups(aggregate(t, cluster, logs.Aggregation{Query: in(index), GroupBy: "file.copy_to", Limit: 5})))
}
