package opensearch_test

import (
	"encoding/json"
	"fmt"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"

	"github.com/searchops-dev/searchops/core/fault"
	"github.com/searchops-dev/searchops/core/logs"
	"github.com/searchops-dev/searchops/opensearch/opensearchtest"
)

// connectRemote makes a transport address known to the server as a cluster that may be skipped.
func connectRemote(t *testing.T, address string) (name string) {
	t.Helper()
	name = opensearchtest.Name()
	set := func(seeds, skip string) {
		opensearchtest.Do(t, http.MethodPut, "/_cluster/settings", fmt.Sprintf(`{"transient":{"cluster.remote.%s":{"seeds":%s,"skip_unavailable":%s}}}`, name, seeds, skip))
	}
	set(fmt.Sprintf("[%q]", address), "true")
	t.Cleanup(func() { set("null", "null") })
	return name
}

func TestCrossClusterSearch(t *testing.T) {
	t.Parallel()
	remote, index := opensearchtest.RemoteURL(t), opensearchtest.Name()
	var nodes struct {
		Nodes map[string]struct {
			Address string `json:"transport_address"`
		}
	}
	if err := json.Unmarshal(opensearchtest.DoAt(t, remote, http.MethodGet, "/_nodes/_local/transport", ""), &nodes); err != nil {
		t.Fatal(err)
	}
	var eu string
	for _, node := range nodes.Nodes {
		eu = connectRemote(t, node.Address)
	}
	// The same index name on both sides, mapped differently.
	lines := ecsLines(incident(*firstSeed))
	var here, there []byte
	for i, line := range strings.SplitAfter(string(lines), "\n") {
		if i%10 == 0 {
			here = append(here, line...)
		} else if line != "" {
			there = append(there, "{\"create\":{}}\n"+line...)
		}
	}
	add(t, index, opensearchtest.ECS, here)
	opensearchtest.DoAt(t, remote, http.MethodPut, "/"+index, `{"settings":{"number_of_replicas":0}}`)
	t.Cleanup(func() { opensearchtest.DoAt(t, remote, http.MethodDelete, "/"+index, "") })
	opensearchtest.DoAt(t, remote, http.MethodPost, "/"+index+"/_bulk?refresh=true&filter_path=errors", string(there))

	both, cluster := index+"*,"+eu+":"+index+"*", direct(t)
	census := agrees(t, cluster, both, take(t, fileOf(t, lines), errorsOf("")))
	caveats(t, census.Coverage, false)
	describesItsPatterns(t, census)
	same(t, "listed", busiest(census).Total().Window.Count, search(t, cluster, in(both, isError, logs.Matches{Template: busiest(census).Template})).Total)
	same(t, "the index of a remote event", eu+":"+index, search(t, cluster, in(eu+":"+index, logs.Equals{Field: "version", Value: "v2"})).Events[0].Index)
	if indices, err := cluster.Indices(t.Context(), both); err != nil || len(indices) != 2 {
		t.Errorf("the indices are %+v, %v", indices, err)
	}

	closed := httptest.NewServer(nil)
	closed.Close()
	down := connectRemote(t, closed.Listener.Addr().String())
	page := search(t, cluster, in(index+","+down+":"+index))
	caveats(t, page.Coverage, true, "clusters_skipped")
	same(t, "what the others have", search(t, cluster, in(index)).Total, page.Total)
	_, err := cluster.Search(t.Context(), logs.Search{Query: in(down + ":" + index), Limit: 1})
	fails(t, err, fault.ConnectionFailed, "remote cluster")
	_, err = cluster.Search(t.Context(), logs.Search{Query: in("nowhere:" + index), Limit: 1})
	fails(t, err, fault.IndexNotFound, "nowhere")
}
