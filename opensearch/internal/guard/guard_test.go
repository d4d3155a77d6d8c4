package guard

import (
	"encoding/json"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/searchops-dev/searchops/core/fault"
	"github.com/searchops-dev/searchops/core/logs"
)

var hour = logs.Range{From: time.Unix(0, 0), To: time.Unix(3600, 0)}

var refusedClauses = map[string]string{
	`{"script":{"script":"true"}}`:                                                           `"script" is not allowed`,
	`{"bool":{"must":[{"bool":{"filter":{"script_score":{}}}}]}}`:                            `"script_score" is not allowed`,
	`{"wrapper":{"query":"e30="}}`:                                                           `"wrapper" is not allowed`,
	`{"more_like_this":{"like":[{"_index":"other","_id":"1"}]}}`:                             "is not allowed",
	`{"terms":{"user":{"index":"other","id":"1","path":"p"}}}`:                               "look-up",
	`{"terms":{"user":["a"],"other":["b"]}}`:                                                 "exactly one key",
	`{"nested":{"path":"k","query":{"match_all":{}},"inner_hits":{}}}`:                       `may not have "inner_hits"`,
	`{"term":{"a":{"value":{"script":"x"}}}}`:                                                "plain value",
	`{"match_all":{},"script":{}}`:                                                           "exactly one key",
	`{"bool":{"must{}":{"script":{}}}}`:                                                      "may not have",
	`{"match_all":{}} {"script":{}}`:                                                         "one JSON object",
	`{/* */"match_all":{}}`:                                                                  "one JSON object",
	`[]`:                                                                                     "one JSON object",
	`{"multi_match":{"query":"hunter2","fields":["pass*"]}}`:                                 "without wildcards",
	`{"query_string":{"query":"hunter2","default_field":"*"}}`:                               "without wildcards",
	`{"query_string":{"query":"pass\\*:hunter2"}}`:                                           "without wildcards",
	`{"query_string":{"query":"pass\\u0077ord:hunter2"}}`:                                    "without wildcards",
	strings.Repeat(`{"bool":{"must":`, 20) + `{"match_all":{}}` + strings.Repeat("}}", 20):   "nested",
	`{"bool":{"should":[` + strings.Repeat(`{"match_all":{}},`, 600) + `{"match_all":{}}]}}`: "clauses",
	`{"term":{"a":"` + strings.Repeat("x", maxBytes) + `"}}`:                                 "KiB",
}

var refusedAggregations = map[string]string{
	`{"date_histogram":{"field":"t","fixed_interval":"100ms"}}`:                          "buckets",
	`{"date_histogram":{"field":"t","fixed_interval":"1m","extended_bounds":{"min":0}}}`: "extended_bounds",
	`{"date_histogram":{"field":"t","fixed_interval":"1w"}}`:                             "needs a fixed_interval",
	`{"date_histogram":{"field":"t","fixed_interval":"1ms","calendar_interval":"year"}}`: "needs a fixed_interval",
	`{"date_histogram":{"field":"t","interval":"1ms"}}`:                                  "may not have",
	`{"histogram":{"field":"n","interval":0.001}}`:                                       "hard_bounds",
	`{"histogram":{"field":"n","interval":1e-300,"hard_bounds":{"min":0,"max":1e300}}}`:  "buckets",
	`{"histogram":{"field":"n","interval":-1,"hard_bounds":{"min":0,"max":1}}}`:          "positive",
	`{"terms":{"field":"a","size":2000000000}}`:                                          "size must be",
	`{"terms":{"field":"a","size":"3"}}`:                                                 "size must be",
	`{"terms":{"field":"a","shard_size":1000000}}`:                                       "shard_size must be",
	`{"terms":{"field":"a","min_doc_count":0}}`:                                          "min_doc_count",
	`{"terms":{"field":"_id"}}`:                                                          "_id cannot",
	`{"terms":{"script":"doc.a"}}`:                                                       `may not have "script"`,
	`{"terms":{"field":"a","size":200},"aggs":{"b":{"terms":{"field":"b","size":200}}}}`: "buckets",
	`{"terms":{"field":"a","size":2000},"aggs":{"b":{"cardinality":{"field":"b"}}}}`:     "may run in",
	`{"terms":{"field":"a"},"aggregations":{"b":{"top_hits":{}}}}`:                       `"top_hits" is not allowed`,
	`{"filters":{"filters":{"a":{"script":{}}}}}`:                                        `"script" is not allowed`,
	`{"percentiles":{"field":"a","tdigest":{"compression":1e9}}}`:                        "may not have",
	`{"global":{}}`:                `"global" is not allowed`,
	`{"composite":{"sources":[]}}`: `"composite" is not allowed`,
}

func TestRefusals(t *testing.T) {
	refused := func(request Request, words string) {
		t.Helper()
		if _, err := Check(request); !fault.Is(err, fault.InvalidParameter) || !strings.Contains(err.Error(), words) {
			t.Errorf("%.100s%.100s%s: want a refusal about %q, got %v", request.Clause, request.Aggregations, request.Sort, words, err)
		}
	}
	for clause, words := range refusedClauses {
		refused(Request{Clause: []byte(clause), Range: hour}, words)
	}
	for aggregation, words := range refusedAggregations {
		refused(Request{Aggregations: []byte(`{"a":` + aggregation + `}`), Range: hour}, words)
	}
	refused(Request{Aggregations: []byte(`{"a":{"date_histogram":{"field":"t","fixed_interval":"1h"}}}`)}, "both ends")
	refused(Request{Sort: []string{"a:sideways"}}, "field:asc")
	refused(Request{Sort: []string{"_script"}}, "cannot be sorted")
}

func TestWhatPassesIsEncodedAnew(t *testing.T) {
	checked, err := Check(Request{
		Clause: []byte(`{"bool":{"must":{"script":{}},"must":[{"term":{"id":9007199254740993}},{"query_string":{"query":"user.name:bob AND -(code :5*)"}}],
			"filter":{"multi_match":{"query":"x","fields":["title^2"]}}}}`),
		Aggregations: []byte(`{"h":{"date_histogram":{"field":"t","fixed_interval":"1m"}}}`), Sort: []string{"n:DESC"}, Range: hour,
	})
	if err != nil {
		t.Fatal(err)
	}
	sent, _ := json.Marshal([]any{checked.Clause("msg"), checked.Aggregations("msg"), checked.Sort})
	want := `[{"bool":{"filter":{"multi_match":{"fields":["title^2"],"query":"x"}},"must":[{"term":{"id":9007199254740993}},` +
		`{"query_string":{"fields":["msg"],"query":"user.name:bob AND -(code :5*)"}}]}},` +
		`{"h":{"date_histogram":{"field":"t","fixed_interval":"1m","min_doc_count":1}}},[{"Field":"n","Order":"desc"}]]`
	if string(sent) != want {
		t.Errorf("got %s", sent)
	}
	if !slices.Equal(checked.Fields, []string{"code", "id", "n", "t", "title", "user.name"}) {
		t.Errorf("the fields are %v", checked.Fields)
	}
}

// Whatever passes must pass again as it is sent.
func FuzzCheck(f *testing.F) {
	for clause := range refusedClauses {
		f.Add(clause[:min(len(clause), 200)], "")
	}
	for aggregation := range refusedAggregations {
		f.Add(`{"query_string":{"query":"a:b"}}`, `{"a":`+aggregation+`}`)
	}
	f.Fuzz(func(t *testing.T, clause, aggregations string) {
		checked, err := Check(Request{Clause: []byte(clause), Aggregations: []byte(aggregations), Range: hour})
		if err != nil {
			return
		}
		sentClause, _ := json.Marshal(checked.Clause("message"))
		sentAggregations, _ := json.Marshal(checked.Aggregations("message"))
		if _, err := Check(Request{Clause: sentClause, Aggregations: sentAggregations, Range: hour}); err != nil && len(clause)+len(aggregations) < 1000 {
			t.Errorf("%s and %s are sent, and refused: %v", sentClause, sentAggregations, err)
		}
	})
}
