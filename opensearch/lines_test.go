package opensearch_test

import (
	"fmt"
	"testing"
	"time"

	"github.com/searchops-dev/searchops/core/logs"
	"github.com/searchops-dev/searchops/opensearch/opensearchtest"
)

// Fluent Bit ships a container's line as it stands, be it JSON or text.
func TestManyWrappedLinesAgreeWithFiles(t *testing.T) {
	t.Parallel()
	var lines []byte
	for i := range 4000 {
		line := fmt.Sprintf(`{"level":"info","msg":"Served order %d"}`, 10000+i)
		switch {
		case i%1500 == 7:
			line = fmt.Sprintf(`{"level":"error","msg":"Served order %d"}`, 10000+i)
		case i%5 == 0:
			line = fmt.Sprintf("2026-03-10 10:00:00 ERROR Lost order %d", 10000+i)
		case i%5 == 1:
			line = fmt.Sprintf("2026-03-10 10:00:00 INFO Recovered from an error in order %d", 10000+i)
		}
		lines = fmt.Appendf(lines, `{"@timestamp":%q,"log":%q,"kubernetes":{"container_name":"shop"}}`+"\n", ten.Add(time.Duration(i)*time.Second/4).Format(time.RFC3339), line)
	}
	want := take(t, fileOf(t, lines), errorsOf(""))
	for _, mapping := range []string{opensearchtest.Dynamic, opensearchtest.Keywords} {
		index, cluster := opensearchtest.Load(t, mapping, lines), direct(t)
		census := agrees(t, cluster, index, want)
		caveats(t, census.Coverage, false, "level_from_text")
		same(t, "the busiest pattern", "Lost order <num>", busiest(census).Template.String())
		listsWhatItCounted(t, cluster, index, census)
		same(t, "levels", "info=3197 error=803", groups(aggregate(t, cluster, logs.Aggregation{Query: in(index), GroupBy: "level", Limit: 9})))
	}
}

func TestWhatIsInsideALine(t *testing.T) {
	t.Parallel()
	var members []string
	for _, line := range []string{
		`{"level":"error","msg":"\u652f\u4ed8 failed for 12345","trace_id":"4bf92f3577b34da6","tenant":"acme","took":90}`,
		`{"level":"error","msg":"Request failed","stack":"java.io.IOException: gone\n\tat a.B.c(B.java:1)","tenant":"acme-eu","took":500}`,
		`level=error msg="Disk is full" tenant=acme`,
		`{"level":"error","msg":"Cart\tnot found"}`,
		`ERROR:root:Lost the lease`,
		`all is well for acme`,
	} {
		members = append(members, fmt.Sprintf(`"stream":"stdout","service":"shop","log":%q`, line+"\n"))
	}
	lines := documents(members...)
	file := fileOf(t, lines)
	for _, mapping := range []string{opensearchtest.Dynamic, opensearchtest.Keywords} {
		index, cluster := add(t, opensearchtest.Name(), mapping, lines), direct(t)
		listsWhatItCounted(t, cluster, index, agrees(t, cluster, index, take(t, file, errorsOf(""))))
		for _, filter := range []logs.Filter{
			nil, logs.Text{Phrase: "支付"}, logs.Equals{Field: "traceId", Value: "4bf92f3577b34da6"},
			logs.Equals{Field: "tenant", Value: "acme"}, logs.Compare{Field: "took", Op: logs.AtLeast, Value: "100"},
		} {
			same(t, fmt.Sprint("events of ", filter), listing(t, file, in("", filter)), listing(t, cluster, in(index, filter)))
		}
		same(t, "groups", "acme=2 acme-eu=1", groups(aggregate(t, cluster, logs.Aggregation{Query: in(index), GroupBy: "tenant", Limit: 9})))
	}
}

// listing gives a query's events, of which there must be some, without their ids.
func listing(t *testing.T, provider logs.Provider, query logs.Query) []logs.Event {
	t.Helper()
	page, err := provider.Search(t.Context(), logs.Search{Query: query, Limit: 100, WithFields: true})
	if err != nil || len(page.Events) == 0 {
		t.Fatalf("%v gives %+v, %v", query.Filter, page, err)
	}
	for i := range page.Events {
		page.Events[i].ID, page.Events[i].Index = "", ""
	}
	return page.Events
}
