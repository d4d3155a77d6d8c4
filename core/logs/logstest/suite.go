// Package logstest is the suite that every logs.Provider passes. What it
// expects is worked out from the events themselves, never by another provider.
package logstest

import (
	"context"
	"errors"
	"slices"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"
	"github.com/google/go-cmp/cmp/cmpopts"

	"github.com/searchops-dev/searchops/core/fault"
	"github.com/searchops-dev/searchops/core/logs"
)

// Source is a provider over some events.
type Source struct {
	logs.Provider
	// Index is what a query must name, if anything.
	Index string
	// Unnamed is the service of an event that names none: for a file, its name.
	Unnamed string
	// Append adds lines of JSON to the source.
	Append func(lines []byte)
}

type suite struct {
	Source
	records []record
}

// Run checks a provider. open gives one over lines of JSON in the ECS layout.
func Run(t *testing.T, open func(t *testing.T, lines []byte) Source) {
	s := &suite{records: story()}
	s.Source = open(t, lines(s.records))
	for i := range s.records {
		if s.records[i].service == "" {
			s.records[i].service = s.Unnamed
		}
	}
	t.Run("Events", s.events)
	t.Run("Filters", s.filters)
	t.Run("Paging", s.paging)
	t.Run("Largest", s.largest)
	t.Run("Groups", s.groups)
	t.Run("Metrics", s.metrics)
	t.Run("Histogram", s.histogram)
	t.Run("Percentiles", s.percentiles)
	t.Run("Splits", s.splits)
	t.Run("ByMetric", s.byMetric)
	t.Run("Census", s.census)
	t.Run("Describe", s.describe)
	t.Run("Sample", s.sample)
	t.Run("Inventory", s.inventory)
	t.Run("Cancellation", s.cancellation)
	t.Run("Follow", s.follow) // last, since it adds events
}

func (s *suite) query(during logs.Range, filters ...logs.Filter) logs.Query {
	return logs.Query{Index: s.Index, Range: during, Filter: logs.And(filters...)}
}

func (s *suite) where(during logs.Range, holds func(record) bool) []record {
	return slices.DeleteFunc(slices.Clone(s.records), func(r record) bool { return !during.Contains(r.time) || !holds(r) })
}

func every(record) bool { return true }

func ofKind(kinds ...string) func(record) bool {
	return func(r record) bool { return slices.Contains(kinds, r.kind) }
}

func (s *suite) search(t *testing.T, search logs.Search) *logs.Page {
	t.Helper()
	page, err := s.Search(t.Context(), search)
	if err != nil {
		t.Fatal(err)
	}
	if page.Partial {
		t.Errorf("the page is partial: %v", page.Warnings)
	}
	return page
}

func same(t *testing.T, what string, want, got any, options ...cmp.Option) {
	t.Helper()
	if diff := cmp.Diff(want, got, append(options, cmpopts.EquateEmpty())...); diff != "" {
		t.Errorf("%s (-want +got):\n%s", what, diff)
	}
}

func sameEvents(t *testing.T, want []record, got []logs.Event) {
	t.Helper()
	var wanted, found []string
	for _, r := range want {
		wanted = append(wanted, r.trace)
	}
	for _, event := range got {
		found = append(found, event.TraceID)
	}
	same(t, "events by trace id", slices.Sorted(slices.Values(wanted)), slices.Sorted(slices.Values(found)))
}

func (s *suite) events(t *testing.T) {
	page := s.search(t, logs.Search{Query: s.query(whole), Limit: 500, OldestFirst: true, WithFields: true})
	want := s.where(whole, every)
	sameEvents(t, want, page.Events)
	ids := map[string]bool{}
	for _, event := range page.Events {
		r := want[max(slices.IndexFunc(want, func(r record) bool { return r.trace == event.TraceID }), 0)]
		whole := logs.Event{
			Time: r.time, Level: r.level, Service: r.service, Instance: r.host, Version: r.version, Message: r.message, Error: r.cause, TraceID: r.trace, Status: r.status,
		}
		if r.status != 0 {
			whole.DurationMs = &r.millis
		}
		same(t, "event", whole, event,
			cmpopts.IgnoreFields(logs.Event{}, "ID", "Index", "Source", "Fields"))
		if event.Fields["version"].Text != r.version || event.Fields["message"].Text != "" || (event.Fields["http.status"].Text != "") != (r.status != 0) {
			t.Errorf("the fields of %+v are %v", r, event.Fields)
		}
		ids[event.Source+event.ID] = true
	}
	same(t, "distinct ids", len(want), len(ids))
	for role, name := range map[logs.Role]string{
		logs.RoleTimestamp: "@timestamp", logs.RoleMessage: "message", logs.RoleService: "service.name", logs.RoleLevel: "log.level", logs.RoleTraceID: "trace.id",
	} {
		same(t, string(role), logs.Binding{Name: name, Origin: logs.Detected}, page.Fields[role])
	}
}

// largest pages through the slowest requests, of which some took equally long.
func (s *suite) largest(t *testing.T) {
	want := s.where(window, ofKind("routed"))
	for _, field := range []string{"durationMs", "http.millis"} {
		search := logs.Search{Query: s.query(window), LargestOf: field, Limit: 30}
		var got []logs.Event
		for range want {
			page := s.search(t, search)
			same(t, "total", int64(len(want)), page.Total)
			if got, search.Cursor = append(got, page.Events...), page.NextCursor; search.Cursor == "" {
				break
			}
		}
		sameEvents(t, want, got)
		if t.Failed() || !slices.IsSortedFunc(got, func(a, b logs.Event) int { return int(*b.DurationMs - *a.DurationMs) }) {
			t.Errorf("the events are not in the order of %s", field)
		}
	}
}

// paging goes through a run of events with one time that is several pages long.
func (s *suite) paging(t *testing.T) {
	around := logs.Range{From: tied.Add(-3 * time.Minute), To: tied.Add(3 * time.Minute)}
	want := s.where(around, every)
	for _, oldestFirst := range []bool{true, false} {
		search := logs.Search{Query: s.query(around), Limit: 7, OldestFirst: oldestFirst}
		var got []logs.Event
		for range want {
			page := s.search(t, search)
			same(t, "total", int64(len(want)), page.Total)
			if got, search.Cursor = append(got, page.Events...), page.NextCursor; len(page.Events) == 0 {
				t.Fatal("a cursor led to an empty page")
			} else if search.Cursor == "" {
				break
			}
		}
		sameEvents(t, want, got)
		same(t, "the order on one page", got, s.search(t, logs.Search{Query: search.Query, Limit: 500, OldestFirst: oldestFirst}).Events)
		if !oldestFirst {
			slices.Reverse(got)
		}
		if !slices.IsSortedFunc(got, func(a, b logs.Event) int { return a.Time.Compare(b.Time) }) {
			t.Errorf("the events are out of order with oldestFirst=%v", oldestFirst)
		}
	}
	if _, err := s.Search(t.Context(), logs.Search{Query: s.query(around), Limit: 7, Cursor: "nonsense"}); !fault.Is(err, fault.InvalidParameter) {
		t.Errorf("a made-up cursor gives %v", err)
	}
}

func (s *suite) inventory(t *testing.T) {
	schema, err := s.Schema(t.Context(), s.Index)
	if err != nil {
		t.Fatal(err)
	}
	var paths []string
	for _, field := range schema.Types {
		paths = append(paths, field.Path)
	}
	same(t, "fields", []string{"@timestamp", "error.message", "event.duration", "host.name", "http.millis", "http.status", "log.level", "message", "service.name", "trace.id", "version"}, paths)
	same(t, "service", "service.name", schema.Fields[logs.RoleService].Name)
	for role, name := range map[logs.Role]string{logs.RoleDuration: "event.duration", logs.RoleInstance: "host.name", logs.RoleError: "error.message", logs.RoleRoute: ""} {
		same(t, string(role), name, schema.Fields[role].Name)
	}
	if indices, err := s.Indices(t.Context(), s.Index); err != nil || len(indices) == 0 {
		t.Errorf("Indices gives %v, %v", indices, err)
	}
	if status, err := s.Status(t.Context()); err != nil || len(status.Warnings) > 0 {
		t.Errorf("Status gives %+v, %v", status, err)
	}
}

func (s *suite) cancellation(t *testing.T) {
	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	_, searchErr := s.Search(ctx, logs.Search{Query: s.query(window), Limit: 1})
	_, aggregateErr := s.Aggregate(ctx, logs.Aggregation{Query: s.query(window)})
	_, censusErr := s.Census(ctx, logs.CensusRequest{Query: s.query(window)})
	for _, err := range []error{searchErr, aggregateErr, censusErr} {
		if !errors.Is(err, context.Canceled) {
			t.Errorf("a cancelled call gives %v", err)
		}
	}
}

// follow adds an event, then one with the same time and an older one, then a last one.
func (s *suite) follow(t *testing.T) {
	ctx, cancel := context.WithTimeout(t.Context(), 30*time.Second)
	defer cancel()
	event := func(trace, levelWord string, after time.Duration) record {
		return record{time: window.To.Add(after), levelWord: levelWord, service: "cache", message: "Followed", trace: trace, version: "1.0"}
	}
	rounds := [][]record{
		{event("first", "ERROR", 5*time.Second), event("unwanted", "INFO", 5*time.Second)},
		{event("tied", "ERROR", 5*time.Second), event("late", "ERROR", time.Second)},
		{event("last", "FATAL", 9*time.Second)},
	}
	query := s.query(logs.Range{From: window.From}, logs.MinLevel{Level: logs.Error}, logs.Equals{Field: "service", Value: "cache"})
	want := s.where(logs.Range{From: window.To}, ofKind("edge"))
	var got []logs.Event
	finished := errors.New("finished")
	err := s.Follow(ctx, query, 1, func(events []logs.Event) error {
		if got = append(got, events...); len(got) < len(want) {
			return nil
		}
		if len(rounds) == 0 {
			return finished
		}
		s.Append(lines(rounds[0]))
		want, rounds = append(want, slices.DeleteFunc(rounds[0], func(r record) bool { return r.levelWord == "INFO" })...), rounds[1:]
		return nil
	})
	if !errors.Is(err, finished) {
		t.Errorf("Follow ended with %v", err)
	}
	sameEvents(t, want, got)
}
