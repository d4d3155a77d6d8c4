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

func (s *suite) groups(t *testing.T) {
	const limit = 3
	for field, keyOf := range map[string]func(record) string{
		"service":     func(r record) string { return r.service },
		"level":       func(r record) string { return string(r.level) },
		"log.level":   func(r record) string { return r.levelWord },
		"http.status": func(r record) string { return strings.TrimPrefix(strconv.Itoa(r.status), "0") },
	} {
		records := s.where(window, every)
		want := &logs.Aggregated{Total: int64(len(records))}
		counts := map[string]int64{}
		for _, r := range records {
			counts[keyOf(r)]++
		}
		want.Missing = counts[""]
		delete(counts, "")
		for key, count := range counts {
			want.Groups = append(want.Groups, logs.Group{Key: key, Count: count})
		}
		slices.SortFunc(want.Groups, func(a, b logs.Group) int { return cmp.Or(cmp.Compare(b.Count, a.Count), cmp.Compare(a.Key, b.Key)) })
		for _, group := range want.Groups[limit:] {
			want.Other += group.Count
		}
		want.Groups = want.Groups[:limit]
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

func (s *suite) histogram(t *testing.T) {
	const interval = 7 * time.Minute // does not divide the start of the window
	var want []logs.Bucket
	for _, r := range s.where(window, func(r record) bool { return r.level == logs.Warn }) {
		start := time.Unix(r.time.Unix()-r.time.Unix()%int64(interval.Seconds()), 0).UTC()
		if len(want) == 0 || !want[len(want)-1].Time.Equal(start) {
			want = append(want, logs.Bucket{Time: start})
		}
		want[len(want)-1].Count++
	}
	got := s.aggregate(t, logs.Aggregation{Query: s.query(window, logs.Equals{Field: "level", Value: "warn"}), Interval: interval})
	same(t, "histogram", want, got.Histogram)
}
