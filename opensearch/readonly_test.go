package opensearch_test

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"net/http/httptest"
	"regexp"
	"strings"
	"testing"
	"time"

	"github.com/searchops-dev/searchops/core/fault"
	"github.com/searchops-dev/searchops/core/investigate"
	"github.com/searchops-dev/searchops/core/logs"
	"github.com/searchops-dev/searchops/opensearch"
	"github.com/searchops-dev/searchops/opensearch/opensearchtest"
)

// everyCall runs each method that takes an index.
func everyCall(ctx context.Context, cluster *opensearch.Provider, index string) []error {
	query := in(index, logs.Equals{Field: "version", Value: "v1"})
	_, searched := cluster.Search(ctx, logs.Search{Query: query, Limit: 5})
	_, aggregated := cluster.Aggregate(ctx, logs.Aggregation{Query: query, GroupBy: "service", Limit: 5, Interval: time.Minute})
	_, investigated := investigate.Run(ctx, cluster, investigate.Request{Query: query, Level: logs.Warn})
	_, raw := cluster.RawSearch(ctx, logs.RawSearch{Query: query, Size: 1})
	_, schema := cluster.Schema(ctx, index)
	_, mapping := cluster.RawMapping(ctx, index)
	_, indices := cluster.Indices(ctx, index)
	enough := errors.New("enough")
	followed := cluster.Follow(ctx, query.During(logs.Range{From: ten}), 1, func([]logs.Event) error { return enough })
	if errors.Is(followed, enough) {
		followed = nil
	}
	return []error{searched, aggregated, investigated, raw, schema, mapping, indices, followed}
}

// untouched is a provider whose server fails the test if it is sent anything.
func untouched(t *testing.T) *opensearch.Provider {
	server := httptest.NewServer(http.HandlerFunc(func(_ http.ResponseWriter, r *http.Request) { t.Errorf("%s %s was sent", r.Method, r.URL) }))
	t.Cleanup(server.Close)
	return at(t, server.URL)
}

func TestOnlyReadsAreSent(t *testing.T) {
	t.Parallel()
	index := opensearchtest.Load(t, opensearchtest.ECS, ecsLines(incident(1)[3000:3500]))
	proxy := opensearchtest.NewProxy(t, nil)
	cluster := at(t, proxy.URL)
	_, status := cluster.Status(t.Context())
	if err := errors.Join(append(everyCall(t.Context(), cluster, index+"*"), status)...); err != nil {
		t.Fatal(err)
	}
	reads := regexp.MustCompile(`^(POST /NAME/(_search|_field_caps)|GET /(NAME/(_field_caps|_mapping|_mapping/field/\*)|_resolve/index/NAME|_cat/indices/NAME|_cluster/health|))$`)
	kinds := map[string]bool{}
	for _, request := range proxy.Requests() {
		line := request.Method + " " + strings.ReplaceAll(request.URL.Path, index+"*", "NAME")
		if kinds[line] = true; !reads.MatchString(line) || request.URL.Query().Has("scroll") || strings.Contains(request.Body, `"script`) {
			t.Errorf("%s?%s was sent with %.200s", line, request.URL.RawQuery, request.Body)
		}
	}
	same(t, "kinds of request", 9, len(kinds))
}

func TestAnIndexNameCannotChangeTheRequest(t *testing.T) {
	t.Parallel()
	cluster := untouched(t)
	for _, index := range []string{
		"x/_doc", "x/_delete_by_query?preference=", "x?y", "x#", "a%2Cb", "a b", `x\y`, "x\n", ".", "..", ",", "a,", "a,,b", "a,..", "_all", "a,_all", "_bulk",
		"-a", "a,-", "<secrets>", "<logs-{now/d}>", ":a", "eu:", "eu:_all", "a:b:c", "_x:a", "a;b", strings.Repeat("a", 257), strings.Repeat("a,", 20) + "a",
	} {
		for _, err := range everyCall(t.Context(), cluster, index) {
			fails(t, err, fault.InvalidParameter, "the index")
		}
	}
}

func TestARefusedQuerySendsNothing(t *testing.T) {
	t.Parallel()
	cluster := untouched(t)
	for _, search := range []logs.RawSearch{
		{Clause: []byte(`{"script":{"script":"true"}}`)},
		{Clause: []byte(`{"terms":{"user":{"index":"other","id":"1","path":"p"}}}`)},
		{Clause: []byte(`{"term":{"db_password":"x"}}`)},
		{Aggregations: []byte(`{"h":{"date_histogram":{"field":"@timestamp","fixed_interval":"1ms"}}}`)},
		{Aggregations: []byte(`{"g":{"global":{}}}`)},
		{Sort: []string{"_id"}},
		{Size: 501},
		{Size: 10, Offset: 9999},
	} {
		search.Query = in("logs")
		_, err := cluster.RawSearch(t.Context(), search)
		fails(t, err, fault.InvalidParameter, "")
	}
	for _, request := range []logs.Aggregation{
		{Query: in("logs"), Interval: time.Millisecond},
		{Query: logs.Query{Index: "logs"}, Interval: time.Hour},
		{Query: in("logs"), Clause: []byte(`{"wrapper":{"query":"e30="}}`)},
		{Query: in("logs"), GroupBy: "api_key"},
	} {
		_, err := cluster.Aggregate(t.Context(), request)
		fails(t, err, fault.InvalidParameter, "")
	}
	_, err := cluster.Census(t.Context(), logs.CensusRequest{Query: logs.Query{Index: "logs"}})
	fails(t, err, fault.InvalidParameter, "both ends")
}

func TestARawQueryStaysInItsScope(t *testing.T) {
	t.Parallel()
	index := load(t, opensearchtest.Dynamic, `"level":"error","status":503,"message":"a"`, `"level":"info","status":503,"message":"x"`, `"level":"error","status":200,"message":"x"`)
	opensearchtest.Append(t, index, []byte(`{"@timestamp":"1970-01-02T00:00:00Z","level":"error","status":503,"due":"2026-01-01","message":"x"}`))
	cluster := direct(t)
	request := logs.RawSearch{
		Query: in(index, isError), Size: 5, Fields: []string{"message"}, Clause: []byte(`{"range":{"status":{"gte":500}}}`),
		Aggregations: []byte(`{"h":{"date_histogram":{"field":"@timestamp","fixed_interval":"10s","min_doc_count":0,"format":"HH:mm"},"aggs":{"m":{"max":{"field":"status"}}}}}`),
	}
	found, err := cluster.RawSearch(t.Context(), request)
	if err != nil {
		t.Fatal(err)
	}
	same(t, "hits", []logs.RawHit{{ID: found.Hits[0].ID, Index: index, Source: []byte(`{"message":"a"}`)}}, found.Hits)
	same(t, "aggregations", `{"h":{"buckets":[{"key_as_string":"10:00","key":1773136800000,"doc_count":1,"m":{"value":503.0}}]}}`, string(found.Aggregations))
	same(t, "a clause in an aggregation", int64(2), aggregate(t, cluster, logs.Aggregation{Query: in(index), Clause: request.Clause}).Total)

	request.Aggregations = []byte(`{"h":{"date_histogram":{"field":"due","fixed_interval":"10s"}}}`)
	_, err = cluster.RawSearch(t.Context(), request)
	fails(t, err, fault.InvalidParameter, "only the timestamp field")
	_, err = cluster.RawSearch(t.Context(), logs.RawSearch{Query: in(index), Clause: []byte(`{"term":{"status":"s3cret"}}`)})
	fails(t, err, fault.QueryRejected, "not a number")
	if strings.Contains(err.Error(), "s3cret") {
		t.Errorf("the error quotes a value: %v", err)
	}
}

// An index that lies outside the range may be on a cold tier.
func TestEverySearchHasTheTimeRange(t *testing.T) {
	t.Parallel()
	prefix := opensearchtest.Name()
	add(t, prefix+"-old", opensearchtest.Dynamic, []byte(`{"@timestamp":"2020-01-01T00:00:00Z","retired":true,"message":"x"}`))
	add(t, prefix+"-new", opensearchtest.Dynamic, documents(`"level":50,"version":"v1","trace_id":"4bf92f3577b34da6","msg":"a","message":"a"`))
	epoch := add(t, opensearchtest.Name(), properties(`"ts":{"type":"long"}`), fmt.Appendf(nil, `{"ts":%d,"level":50,"version":"v1","msg":"a","message":"a"}`, ten.UnixMilli()))
	proxy := opensearchtest.NewProxy(t, nil)
	for _, index := range []string{prefix + "*", epoch} {
		if found, err := investigate.Run(t.Context(), at(t, proxy.URL), investigate.Request{Query: in(index), Level: logs.Warn}); err != nil || found.Summary.TotalMatches != 1 {
			t.Fatalf("got %+v, %v", found, err)
		}
	}
	for _, request := range proxy.Requests() {
		if request.Method == http.MethodPost && !strings.Contains(request.Body, `"range":{"@timestamp"`) && !strings.Contains(request.Body, `"range":{"ts"`) {
			t.Errorf("%s was sent with %s", request.URL, request.Body)
		}
	}
	caveats(t, search(t, direct(t), in(prefix+"*", logs.Exists{Field: "retired"})).Coverage, false, "field_not_found")
}
