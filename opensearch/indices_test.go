package opensearch_test

import (
	"fmt"
	"net/http"
	"strings"
	"testing"

	"github.com/searchops-dev/searchops/core/fault"
	"github.com/searchops-dev/searchops/core/logs"
	"github.com/searchops-dev/searchops/opensearch/opensearchtest"
)

func listed(t *testing.T, cluster logs.Provider, prefix string) string {
	t.Helper()
	indices, err := cluster.Indices(t.Context(), prefix+"*")
	if err != nil {
		t.Fatal(err)
	}
	var rows []string
	for _, index := range indices {
		row := strings.TrimSpace(strings.Join([]string{strings.TrimPrefix(index.Name, prefix), index.Kind, index.Status}, " "))
		if index.Documents != nil {
			row += fmt.Sprint(" ", *index.Documents)
		}
		rows = append(rows, row)
	}
	return strings.Join(rows, ", ")
}

func TestIndicesThatAreNotThere(t *testing.T) {
	t.Parallel()
	prefix, cluster := opensearchtest.Name(), direct(t)
	open := add(t, prefix+"-open", opensearchtest.Dynamic, documents(`"message":"a"`))
	closed := add(t, prefix+"-closed", opensearchtest.Dynamic, documents(`"message":"x"`))
	opensearchtest.Do(t, http.MethodPost, "/"+closed+"/_close", "")
	for index, words := range map[string]string{prefix + "-zz*": "no open index", open + ",typo-" + prefix: "no open index", closed: "closed"} {
		_, err := cluster.Search(t.Context(), logs.Search{Query: in(index), Limit: 1})
		fails(t, err, fault.IndexNotFound, words)
	}
	page := search(t, cluster, in(prefix+"*"))
	same(t, "found", "a", messages(page))
	caveats(t, page.Coverage, false, "closed_indices")
	same(t, "listed", "-closed index close, -open index open 1", listed(t, cluster, prefix))
	same(t, "none listed", "", listed(t, cluster, prefix+"-zz"))
	_, err := cluster.Search(t.Context(), logs.Search{Query: in("")})
	fails(t, err, fault.InvalidParameter, "no index")
}

func TestShardsThatDoNotAnswer(t *testing.T) {
	t.Parallel()
	prefix, cluster := opensearchtest.Name(), direct(t)
	good := add(t, prefix+"-good", opensearchtest.Dynamic, documents(`"level":"error","message":"a"`))
	old := add(t, prefix+"-old", opensearchtest.Dynamic, []byte(`{"@timestamp":"2020-01-01T00:00:00Z","level":"error","message":"x"}`))
	failing := prefix + "-failing"
	opensearchtest.Create(t, failing, opensearchtest.Dynamic, `"number_of_shards":1,"max_result_window":1`)
	opensearchtest.Append(t, failing, documents(`"level":"error","message":"x"`))

	page := search(t, cluster, in(good+","+failing))
	same(t, "found", "a", messages(page))
	caveats(t, page.Coverage, true, "shards_failed")
	census := take(t, cluster, errorsOf(good+","+failing))
	caveats(t, census.Coverage, true, "shards_failed")
	same(t, "accuracy", logs.Estimated, census.Patterns[0].Accuracy)

	for _, index := range []string{failing, old + "," + failing} { // the shard of the old index is skipped, and counted as successful
		_, err := cluster.Search(t.Context(), logs.Search{Query: in(index), Limit: 5})
		fails(t, err, fault.QueryRejected, "Result window is too large")
	}

	red := prefix + "-red"
	opensearchtest.Do(t, http.MethodPut, "/"+red+"?wait_for_active_shards=0", `{"settings":{"number_of_replicas":0,"routing.allocation.require._name":"no such node"}}`)
	defer opensearchtest.Do(t, http.MethodDelete, "/"+red, "")
	caveats(t, search(t, cluster, in(good+","+red)).Coverage, true, "shards_missing")
	_, err := cluster.Search(t.Context(), logs.Search{Query: in(red), Limit: 5})
	fails(t, err, fault.HTTPError, "no shard")
}

func TestDataStreamsAndAliases(t *testing.T) {
	t.Parallel()
	prefix, cluster := opensearchtest.Name(), direct(t)
	stream := prefix + "-stream"
	opensearchtest.Do(t, http.MethodPut, "/_index_template/"+prefix,
		`{"index_patterns":["`+stream+`"],"data_stream":{},"template":{"settings":{"number_of_replicas":0}}}`)
	t.Cleanup(func() { opensearchtest.Do(t, http.MethodDelete, "/_index_template/"+prefix, "") })
	opensearchtest.Append(t, stream, documents(`"level":"error","message":"Disk full"`))
	t.Cleanup(func() { opensearchtest.Do(t, http.MethodDelete, "/_data_stream/"+stream, "") })
	opensearchtest.Do(t, http.MethodPost, "/"+stream+"/_rollover", "")
	opensearchtest.Append(t, stream, documents(`"level":50,"message":"Disk full"`))

	census := take(t, cluster, errorsOf(stream))
	same(t, "events of both generations", int64(2), busiest(census).Total().Window.Count)
	if described, err := census.Describe(t.Context(), census.Patterns, true); err != nil || described[0].First.Message != "Disk full" {
		t.Errorf("got %+v, %v", described, err)
	}

	index := add(t, prefix+"-teams", opensearchtest.Keywords, documents(`"team":"ours","message":"a"`, `"team":"theirs","message":"x"`))
	alias := prefix + "-ours"
	opensearchtest.Do(t, http.MethodPut, "/"+index+"/_alias/"+alias, `{"filter":{"term":{"team":"ours"}}}`)
	same(t, "through the alias", "a", messages(search(t, cluster, in(alias))))
	same(t, "groups through the alias", "ours=1", groups(aggregate(t, cluster, logs.Aggregation{Query: in(alias), GroupBy: "team", Limit: 5})))
	same(t, "listed", "-ours alias, -stream data_stream 2, -teams index open 2", listed(t, cluster, prefix))
}
