package bench

import (
	"bytes"
	"fmt"
	"io"
	"net/http"
	"regexp"
	"sync"
	"testing"

	"github.com/searchops-dev/searchops/opensearch/opensearchtest"
)

// load makes an index of the incident, and waits until it is merged and at rest.
func load(b *testing.B, mapping string, events int, write func(io.Writer, *event)) string {
	const batchBytes = 8 << 20
	index := opensearchtest.Name()
	opensearchtest.Create(b, index, mapping)
	var batch bytes.Buffer
	incident(events, func(e *event) {
		if batch.Len() > batchBytes {
			opensearchtest.Append(b, index, batch.Bytes())
			batch.Reset()
		}
		write(&batch, e)
	})
	opensearchtest.Append(b, index, batch.Bytes())
	opensearchtest.Do(b, http.MethodPost, "/"+index+"/_forcemerge?max_num_segments=5", "")
	return index
}

// cloned gives a pattern for so many indices, each with the documents of one. Loading them anew would take many minutes.
func cloned(b *testing.B, index string, times int) string {
	if times == 1 {
		return index
	}
	opensearchtest.Do(b, http.MethodPut, "/"+index+"/_settings", `{"index.blocks.write":true}`)
	for i := 1; i < times; i++ {
		clone := fmt.Sprint(index, "-", i)
		opensearchtest.Do(b, http.MethodPost, "/"+index+"/_clone/"+clone+"?wait_for_active_shards=1", `{"settings":{"index.number_of_replicas":0}}`)
		b.Cleanup(func() { opensearchtest.Do(b, http.MethodDelete, "/"+clone, "") })
	}
	opensearchtest.Do(b, http.MethodGet, "/_cluster/health/"+index+"*?wait_for_status=green", "")
	return index + "*"
}

// scroll downloads the window's errors in two slices, and does not even parse them.
func scroll(b *testing.B, index, levelField string) {
	const trim = "filter_path=_scroll_id,hits.hits._source"
	scrollID := regexp.MustCompile(`"_scroll_id":("[^"]+")`)
	var slices sync.WaitGroup
	for slice := range 2 {
		slices.Go(func() {
			page := opensearchtest.Do(b, http.MethodPost, "/"+index+"/_search?scroll=1m&"+trim, fmt.Sprintf(
				`{"size":10000,"sort":["_doc"],"slice":{"id":%d,"max":2},"_source":["message","@timestamp","service.name","trace.id"],
				"query":{"bool":{"filter":[{"range":{"@timestamp":{"gte":%q,"lt":%q}}},{"term":{%q:"ERROR"}}]}}}`, slice, windowFrom, windowTo, levelField))
			for bytes.Contains(page, []byte(`"_source"`)) {
				page = opensearchtest.Do(b, http.MethodPost, "/_search/scroll?"+trim, fmt.Sprintf(`{"scroll":"1m","scroll_id":%s}`, scrollID.FindSubmatch(page)[1]))
			}
			opensearchtest.Do(b, http.MethodDelete, "/_search/scroll", fmt.Sprintf(`{"scroll_id":%s}`, scrollID.FindSubmatch(page)[1]))
		})
	}
	slices.Wait()
}

func BenchmarkClusterAgainstScroll(b *testing.B) {
	url, l := opensearchtest.URL(b), newLab(b)
	for _, layout := range []struct{ name, mapping, levelField string }{
		{"dynamic", opensearchtest.Dynamic, "log.level.keyword"}, {"ecs", opensearchtest.ECS, "log.level"},
	} {
		b.Run(layout.name, func(b *testing.B) {
			index := load(b, layout.mapping, *largeEvents, writeJSON)
			ours := l.job(b, l.binary, "investigate", "--url", url, "--index", index, "--from", windowFrom, "--to", windowTo, "--level", "error")
			race(b, index, ours, func() { scroll(b, index, layout.levelField) })
		})
	}
}
