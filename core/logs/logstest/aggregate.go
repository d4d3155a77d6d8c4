package logstest

import (
	"cmp"
	"slices"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp/cmpopts"

	"github.com/searchops-dev/searchops/core/logs"
)

func (s *suite) aggregate(t *testing.T, request logs.Aggregation) *logs.Aggregated {
	t.Helper()
	result, err := s.Aggregate(t.Context(), request)
	if err != nil {
		t.Fatal(err)
	}
	if result.Partial {
		t.Errorf("the result is partial: %v", result.Warnings)
	}
	return result
}

func statusOf(r record) string { return strings.TrimPrefix(strconv.Itoa(r.status), "0") }

// groupsOf gives the largest groups, and the events of the other ones.
func groupsOf(records []record, keyOf func(record) string, limit int) (groups []logs.Group, other int64) {
	counts := map[string]int64{}
	for _, r := range records {
		counts[keyOf(r)]++
	}
	delete(counts, "")
	for key, count := range counts {
		groups = append(groups, logs.Group{Key: key, Count: count})
	}
	slices.SortFunc(groups, func(a, b logs.Group) int { return cmp.Or(cmp.Compare(b.Count, a.Count), cmp.Compare(a.Key, b.Key)) })
	limit = min(limit, len(groups))
	for _, group := range groups[limit:] {
		other += group.Count
	}
	return groups[:limit], other
}

func (s *suite) groups(t *testing.T) {
	const limit = 2
	for field, keyOf := range map[string]func(record) string{
		"service":     func(r record) string { return r.service },
		"level":       func(r record) string { return string(r.level) },
		"log.level":   func(r record) string { return r.levelWord },
		"http.status": statusOf,
		"status":      statusOf,
		"instance":    func(r record) string { return r.host },
	} {
		records := s.where(window, every)
		want := &logs.Aggregated{Total: int64(len(records))}
		want.Groups, want.Other = groupsOf(records, keyOf, limit)
		want.Missing = int64(len(s.where(window, func(r record) bool { return keyOf(r) == "" })))
		got := s.aggregate(t, logs.Aggregation{Query: s.query(window), GroupBy: field, Limit: limit})
		same(t, "groups by "+field, want, got, cmpopts.IgnoreTypes(logs.Coverage{}))
	}
}

func (s *suite) metrics(t *testing.T) {
	measure := func(metric logs.Metric, holds func(record) bool) *float64 {
		var values []float64
		sum := 0.0
		for _, r := range s.where(window, func(r record) bool { return r.status != 0 && holds(r) }) {
			values, sum = append(values, r.millis), sum+r.millis
		}
		slices.Sort(values)
		return new(map[logs.Metric]float64{
			logs.Avg: sum / float64(len(values)), logs.Min: values[0], logs.Max: values[len(values)-1], logs.Sum: sum,
			logs.ValueCount: float64(len(values)), logs.Cardinality: float64(len(slices.Compact(slices.Clone(values)))),
		}[metric])
	}
	near := cmpopts.EquateApprox(1e-9, 0)
	for _, metric := range []logs.Metric{logs.Avg, logs.Min, logs.Max, logs.Sum, logs.ValueCount, logs.Cardinality} {
		got := s.aggregate(t, logs.Aggregation{Query: s.query(window), GroupBy: "http.status", Limit: 1, Metric: metric, MetricField: "http.millis"})
		if len(got.Groups) != 1 {
			t.Fatalf("the groups are %v", got.Groups)
		}
		same(t, string(metric)+" of the largest group", measure(metric, func(r record) bool { return r.status == 200 }), got.Groups[0].Value, near)
		same(t, string(metric), measure(metric, every), got.Value, near)
	}
	none := s.aggregate(t, logs.Aggregation{Query: s.query(window, logs.MinLevel{Level: logs.Error}), Metric: logs.Avg, MetricField: "http.millis"})
	same(t, "the average of no values", (*float64)(nil), none.Value)
}

// percentile is the least duration that so many percent of the requests do not exceed.
func percentile(records []record, percent int) *float64 {
	var values []float64
	for _, r := range records {
		values = append(values, r.millis)
	}
	slices.Sort(values)
	return &values[(len(values)*percent+99)/100-1]
}

// percentiles allows a server to pick any value between the two that enclose the rank.
func (s *suite) percentiles(t *testing.T) {
	records := s.where(whole, ofKind("routed"))
	for metric, percent := range map[logs.Metric]int{logs.P50: 50, logs.P90: 90, logs.P95: 95, logs.P99: 99} {
		for _, field := range []string{"http.millis", "durationMs"} {
			got := s.aggregate(t, logs.Aggregation{Query: s.query(whole), Metric: metric, MetricField: field}).Value
			if low, high := *percentile(records, percent), *percentile(records, percent+1); got == nil || *got < 0.98*low || *got > 1.02*high {
				same(t, string(metric)+" of "+field, &low, got)
			}
		}
	}
}

const interval = 7 * time.Minute // does not divide the start of the window

func histogramOf(records []record) (buckets []logs.Bucket) {
	for _, r := range records {
		start := time.Unix(r.time.Unix()-r.time.Unix()%int64(interval.Seconds()), 0).UTC()
		if len(buckets) == 0 || !buckets[len(buckets)-1].Time.Equal(start) {
			buckets = append(buckets, logs.Bucket{Time: start})
		}
		buckets[len(buckets)-1].Count++
	}
	return buckets
}

func (s *suite) histogram(t *testing.T) {
	got := s.aggregate(t, logs.Aggregation{Query: s.query(window, logs.Equals{Field: "level", Value: "warn"}), Interval: interval})
	same(t, "histogram", histogramOf(s.where(window, func(r record) bool { return r.level == logs.Warn })), got.Histogram)
}

// splits divides each service by level and over time.
func (s *suite) splits(t *testing.T) {
	const limit = 2
	all := s.where(window, every)
	want := &logs.Aggregated{Total: int64(len(all)), Histogram: histogramOf(all), Missing: int64(len(s.where(window, func(r record) bool { return r.service == "" })))}
	want.Groups, want.Other = groupsOf(all, func(r record) string { return r.service }, limit)
	for i := range want.Groups {
		group := &want.Groups[i]
		records := s.where(window, func(r record) bool { return r.service == group.Key })
		group.Groups, group.Other = groupsOf(records, func(r record) string { return string(r.level) }, limit)
		group.Histogram = histogramOf(records)
	}
	got := s.aggregate(t, logs.Aggregation{Query: s.query(window), GroupBy: "service", ThenBy: "level", Limit: limit, Interval: interval, PerGroup: true})
	same(t, "groups", want, got, cmpopts.IgnoreTypes(logs.Coverage{}))
}

// byMetric finds the slow status, which is not the most frequent, and asks for what its average rests on.
func (s *suite) byMetric(t *testing.T) {
	failed := s.where(window, func(r record) bool { return r.status == 503 })
	for _, metric := range []logs.Metric{logs.Max, logs.P50, logs.Avg} {
		got := s.aggregate(t, logs.Aggregation{Query: s.query(window), GroupBy: "http.status", Limit: 1, ByMetric: true, Metric: metric, MetricField: "durationMs", WithParts: true})
		if len(got.Groups) != 1 || got.Groups[0].Key != "503" || got.Groups[0].Value == nil || *got.Groups[0].Value < 1000 {
			t.Fatalf("by %s the groups are %+v", metric, got.Groups)
		}
		same(t, "other", int64(len(s.where(window, ofKind("routed")))-len(failed)), got.Other)
		if metric == logs.Max {
			continue
		}
		weight := 0.0
		for _, number := range cmp.Or(got.Groups[0].Parts, &logs.Parts{}).Numbers {
			weight += number.Count
		}
		same(t, "the weight of the parts of "+string(metric), float64(len(failed)), weight, cmpopts.EquateApprox(1e-6, 0))
	}
}
