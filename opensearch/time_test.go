package opensearch_test

import (
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/searchops-dev/searchops/core/fault"
	"github.com/searchops-dev/searchops/core/logs"
	"github.com/searchops-dev/searchops/opensearch/opensearchtest"
)

// pages lists the messages one page at a time.
func pages(t *testing.T, cluster logs.Provider, request logs.Search) (all string) {
	t.Helper()
	for request.Limit = 1; len(all) < 20; {
		page, err := cluster.Search(t.Context(), request)
		if err != nil {
			t.Fatal(err)
		}
		if all, request.Cursor = all+messages(page), page.NextCursor; page.NextCursor == "" {
			break
		}
	}
	return all
}

func TestEveryKindOfTimeField(t *testing.T) {
	t.Parallel()
	type format struct {
		mapping string
		write   func(time.Time) any
	}
	for name, f := range map[string]format{
		"epoch_millis": {`{"type":"date","format":"epoch_millis"}`, func(t time.Time) any { return t.UnixMilli() }},
		"epoch_second": {`{"type":"date","format":"epoch_second"}`, func(t time.Time) any { return t.Unix() }},
		"Graylog":      {`{"type":"date","format":"yyyy-MM-dd HH:mm:ss.SSS"}`, func(t time.Time) any { return t.Format(`"2006-01-02 15:04:05.000"`) }},
		"date_nanos":   {`{"type":"date_nanos"}`, func(t time.Time) any { return t.UnixMilli() }},
		"seconds":      {`{"type":"long"}`, func(t time.Time) any { return t.Unix() }},
		"microseconds": {`{"type":"long"}`, func(t time.Time) any { return t.UnixMicro() }},
		"nanoseconds":  {`{"type":"long"}`, func(t time.Time) any { return t.UnixNano() }},
		"fractions":    {`{"type":"double"}`, func(t time.Time) any { return fmt.Sprint(t.Unix(), ".0") }},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			var lines []byte
			for i, after := range []time.Duration{-time.Second, 0, 90 * time.Second, time.Hour} {
				lines = fmt.Appendf(lines, `{"ts":%v,"message":"%c"}`+"\n", f.write(ten.Add(after)), 'a'+i)
			}
			index, cluster := add(t, opensearchtest.Name(), properties(`"ts":`+f.mapping), lines), direct(t)
			same(t, "newest first", "cb", pages(t, cluster, logs.Search{Query: in(index)}))
			same(t, "time", ten.Add(90*time.Second), search(t, cluster, in(index)).Events[1].Time)
			same(t, "a bound between ticks", "c", messages(search(t, cluster, in(index).During(logs.Range{From: ten.Add(time.Microsecond), To: window.To}))))
			same(t, "histogram", []logs.Bucket{{Time: ten, Count: 1}, {Time: ten.Add(time.Minute), Count: 1}},
				aggregate(t, cluster, logs.Aggregation{Query: in(index), Interval: time.Minute}).Histogram)
			traffic := take(t, cluster, errorsOf(index)).Traffic[0]
			same(t, "traffic", []int64{2, 1, 1}, []int64{traffic.Window.Count, traffic.Baseline.Count, traffic.Window.Series.Over(window, time.Minute)[1]})
		})
	}
}

func TestMillisecondsAndNanosecondsSortTogether(t *testing.T) {
	t.Parallel()
	prefix, cluster := opensearchtest.Name(), direct(t)
	line := func(fraction, message string) string {
		return `{"@timestamp":"2026-03-10T10:00:00.` + fraction + `Z","message":"` + message + `"}` + "\n"
	}
	add(t, prefix+"-ms", opensearchtest.Dynamic, []byte(line("123", "a")+line("124", "d")))
	add(t, prefix+"-ns", properties(`"@timestamp":{"type":"date_nanos"}`), []byte(line("123456789", "b")+line("123456790", "c")+line("125", "e")))
	same(t, "oldest first", "abcde", pages(t, cluster, logs.Search{Query: in(prefix + "*"), OldestFirst: true}))
	same(t, "newest first", "edcba", pages(t, cluster, logs.Search{Query: in(prefix + "*")}))
	raw, err := cluster.RawSearch(t.Context(), logs.RawSearch{Query: in(prefix + "*"), Size: 2, Sort: []string{"@timestamp:desc"}, Fields: []string{"message"}})
	if err != nil {
		t.Fatal(err)
	}
	same(t, "raw order", `{"message":"e"}{"message":"d"}`, string(raw.Hits[0].Source)+string(raw.Hits[1].Source))
}

func TestTimesThatCannotBeSearched(t *testing.T) {
	t.Parallel()
	prefix, cluster := opensearchtest.Name(), direct(t)
	text := add(t, prefix+"-text", opensearchtest.Dynamic, []byte(`{"time":"2026-03-10 10:00:00","message":"x"}`))
	none := add(t, prefix+"-none", opensearchtest.Dynamic, []byte(`{"message":"x"}`))
	empty := add(t, prefix+"-empty", opensearchtest.Dynamic, nil)
	good := add(t, prefix+"-good", opensearchtest.Dynamic, documents(`"message":"a"`))
	for index, words := range map[string]string{text: "mapped as text", none: "no timestamp field"} {
		_, err := cluster.Search(t.Context(), logs.Search{Query: in(index), Limit: 1})
		fails(t, err, fault.FieldNotFound, words)
	}
	caveats(t, search(t, cluster, in(empty)).Coverage, false, "empty_input")
	caveats(t, take(t, cluster, errorsOf(empty)).Coverage, false, "empty_input")
	caveats(t, search(t, cluster, in(good+","+empty)).Coverage, false)
	page := search(t, cluster, in(prefix+"*"))
	same(t, "what can be searched", "a", messages(page))
	caveats(t, page.Coverage, true, "indices_skipped")
}

func TestOddTimes(t *testing.T) {
	t.Parallel()
	cluster := direct(t)
	// Core shows the nearest time that has data, which it finds with an open range.
	seconds := add(t, opensearchtest.Name(), properties(`"@timestamp":{"type":"date"}`), []byte(`{"@timestamp":1773136800,"message":"a"}`))
	same(t, "seconds taken for milliseconds", 1970, search(t, cluster, in(seconds).During(logs.Range{To: ten})).Events[0].Time.Year())

	twice := add(t, opensearchtest.Name(), opensearchtest.Dynamic, []byte(`{"@timestamp":["1999-01-01T00:00:00Z","2026-03-10T10:00:00Z"],"message":"a"}`))
	same(t, "the time within the range", ten, search(t, cluster, in(twice)).Events[0].Time)
	same(t, "its buckets", []logs.Bucket{{Time: ten, Count: 1}}, aggregate(t, cluster, logs.Aggregation{Query: in(twice), Interval: time.Second}).Histogram)
	same(t, "its census", int64(1), take(t, cluster, logs.CensusRequest{Query: in(twice)}).Patterns[0].Total().Window.Count)

	zap := add(t, opensearchtest.Name(), opensearchtest.Dynamic, []byte(`{"ts":1773138600.25,"msg":"a"}`))
	caveats(t, search(t, cluster, in(zap)).Coverage, false, "coarse_time")

	unusual := add(t, opensearchtest.Name(), opensearchtest.Dynamic, []byte(`{"happened":"2026-03-10T10:00:00Z","message":"a"}`))
	same(t, "the only date", "happened", search(t, cluster, in(unusual)).Fields[logs.RoleTimestamp].Name)
	weeks := aggregate(t, cluster, logs.Aggregation{Query: in(unusual), Interval: 7 * 24 * time.Hour})
	same(t, "a week", 1, len(weeks.Histogram))
}

// OpenSearch 3.5 answers 500 to this whenever it can reduce the query to a bare range.
func TestAMetricOverTimeWithEventsPastTheRange(t *testing.T) {
	t.Parallel()
	lines := fmt.Appendf(nil, `{"@timestamp":%d,"n":1}`+"\n", window.To.UnixMilli()+5)
	for i := range 1200 {
		lines = fmt.Appendf(lines, `{"@timestamp":%d,"n":1}`+"\n", ten.Add(time.Duration(i)*3*time.Second).UnixMilli())
	}
	index, cluster := add(t, opensearchtest.Name(), properties(`"@timestamp":{"type":"date"}`), lines), direct(t)
	summed := aggregate(t, cluster, logs.Aggregation{Query: in(index), Interval: time.Hour, Metric: logs.Sum, MetricField: "n"})
	same(t, "sum", 1200.0, *summed.Histogram[0].Value)
	raw, err := cluster.RawSearch(t.Context(), logs.RawSearch{
		Query: in(index), Aggregations: []byte(`{"h":{"date_histogram":{"field":"@timestamp","fixed_interval":"1h"},"aggs":{"n":{"sum":{"field":"n"}}}}}`),
	})
	if err != nil || !strings.Contains(string(raw.Aggregations), `"value":1200.0`) {
		t.Errorf("got %+v, %v", raw, err)
	}
}
