package logstest

import (
	"fmt"
	"slices"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp/cmpopts"
	"github.com/searchops-dev/searchops/core/logs"
)

// Tallied is what a tally must say, in a form that does not depend on its step.
type Tallied struct {
	Count       int64
	First, Last time.Time
	Minutes     []int64
}

// Summarise gives the counts of each service in a window and a baseline of a
// few hours at most. Only with edges does it keep the window's first and last times.
func Summarise(services []logs.ServiceTally, window, baseline logs.Range, edges bool) map[string][2]Tallied {
	summary := map[string][2]Tallied{}
	merged := map[string]*logs.Periods{}
	for i, service := range services {
		if merged[service.Service] == nil {
			merged[service.Service] = &logs.Periods{}
		}
		merged[service.Service].Merge(&services[i].Periods)
	}
	for name, service := range merged {
		in := Tallied{Count: service.Window.Count, Minutes: service.Window.Series.Over(window, time.Minute)}
		if edges {
			in.First, in.Last = service.Window.Span()
		}
		summary[name] = [2]Tallied{in, {Count: service.Baseline.Count, Minutes: service.Baseline.Series.Over(baseline, time.Minute)}}
	}
	return summary
}

func tallies(records []record, baseline logs.Range) []logs.ServiceTally {
	var services []logs.ServiceTally
	for _, r := range records {
		if !window.Contains(r.time) && !baseline.Contains(r.time) {
			continue
		}
		at := slices.IndexFunc(services, func(s logs.ServiceTally) bool { return s.Service == r.service })
		if at < 0 {
			at, services = len(services), append(services, logs.ServiceTally{Service: r.service})
		}
		if window.Contains(r.time) {
			services[at].Window.Add(r.time.UnixNano())
		}
		if baseline.Contains(r.time) {
			services[at].Baseline.Add(r.time.UnixNano())
		}
	}
	return services
}

func (s *suite) take(t *testing.T, request logs.CensusRequest) *logs.Census {
	t.Helper()
	census, err := s.Census(t.Context(), request)
	if err != nil {
		t.Fatal(err)
	}
	if census.Partial || census.Unassigned.Window.Count+census.Unassigned.Baseline.Count != 0 {
		t.Errorf("the census left %+v, with the warnings %v", census.Unassigned, census.Warnings)
	}
	return census
}

// patternOf finds the one pattern that matches a statement's events.
func (s *suite) patternOf(t *testing.T, patterns []*logs.Pattern, kind string) *logs.Pattern {
	t.Helper()
	message := s.where(whole, ofKind(kind))[0].text()
	found := slices.DeleteFunc(slices.Clone(patterns), func(p *logs.Pattern) bool { return !p.Template.Match([]byte(message)) })
	if len(found) != 1 {
		t.Fatalf("%d patterns match %q", len(found), message)
	}
	return found[0]
}

func (s *suite) census(t *testing.T) {
	problems := []string{"slow", "refused", "breaker", "502", "503", "null", "syntax", "chinese", "gone", "edge"}
	overlapping := logs.Range{From: start, To: start.Add(80 * time.Minute)}
	for _, before := range []logs.Range{baseline, overlapping} {
		census := s.take(t, logs.CensusRequest{Query: s.query(window), Baseline: &before, Level: logs.Warn, Background: true})
		check := func(what string, got []logs.ServiceTally, holds func(record) bool, edges bool) {
			same(t, what, Summarise(tallies(s.where(whole, holds), before), window, before, edges), Summarise(got, window, before, edges))
		}
		same(t, "patterns", len(problems), len(census.Patterns))
		for _, kind := range problems {
			found := s.patternOf(t, census.Patterns, kind)
			check(kind, found.Services, ofKind(kind), true)
			same(t, "accuracy of "+kind, logs.Exact, found.Accuracy)
			listed := s.search(t, logs.Search{Query: s.query(window, logs.MinLevel{Level: logs.Warn}, logs.Matches{Template: found.Template}), Limit: 500})
			sameEvents(t, s.where(window, ofKind(kind)), listed.Events)
		}
		var split []string
		for _, tally := range s.patternOf(t, census.Patterns, "refused").Services {
			split = append(split, fmt.Sprint(tally.Service, " ", tally.Level, " ", tally.Window.Count))
		}
		same(t, "by service and level", []string{"payment-api error 70", "payment-api fatal 1", "user-api error 9"}, split)
		same(t, "worst level", logs.Fatal, s.patternOf(t, census.Patterns, "refused").Level)
		same(t, "background patterns", 2, len(census.Background))
		check("background", s.patternOf(t, census.Background, "paid").Services, ofKind("paid"), false)
		check("traffic", census.Traffic, every, false)
	}
	all := s.take(t, logs.CensusRequest{Query: s.query(window, logs.Equals{Field: "service", Value: "payment-api"})})
	same(t, "patterns of one service at every level", 3, len(all.Patterns))
	same(t, "background when none is asked for", 0, len(all.Background))
	empty := s.take(t, logs.CensusRequest{Query: s.query(logs.Range{From: start.Add(-time.Hour), To: start}), Level: logs.Error})
	same(t, "patterns of an empty window", 0, len(empty.Patterns))
}

func (s *suite) describe(t *testing.T) {
	census := s.take(t, logs.CensusRequest{Query: s.query(window), Baseline: &baseline, Level: logs.Error})
	kinds := []string{"refused", "null", "syntax"}
	var patterns []*logs.Pattern
	for _, kind := range kinds {
		patterns = append(patterns, s.patternOf(t, census.Patterns, kind))
	}
	var descriptions []logs.Description
	for _, profiles := range []bool{false, true} {
		var err error
		if descriptions, err = census.Describe(t.Context(), patterns, profiles); err != nil || len(descriptions) != len(kinds) {
			t.Fatalf("got %d descriptions, %v", len(descriptions), err)
		}
		for i, kind := range kinds {
			sameEvents(t, s.where(window, ofKind(kind))[:1], []logs.Event{descriptions[i].First})
		}
	}
	if census.Rare != nil {
		all := s.where(window, ofKind("null"))
		events, err := census.Rare(t.Context(), patterns[1], all[0].service)
		if err != nil {
			t.Fatal(err)
		}
		sameEvents(t, all, events)
	}
	refused := descriptions[0]
	if len(refused.Examples) < 2 || slices.ContainsFunc(refused.Examples, func(e logs.Event) bool { return !patterns[0].Template.Match([]byte(e.Message)) }) {
		t.Errorf("the examples are %v", refused.Examples)
	}
	if refused.Inside.Events < 20 || refused.Outside.Events < 20 {
		t.Errorf("the profiles rest on %d and %d events", refused.Inside.Events, refused.Outside.Events)
	}
	same(t, "inside", map[string]map[string]int64{"version": {"2.0": refused.Inside.Events}}, refused.Inside.Values)
	same(t, "outside", map[string]map[string]int64{"version": {"1.0": refused.Outside.Events}}, refused.Outside.Values)
	again, err := census.Describe(t.Context(), patterns, true)
	if err != nil {
		t.Fatal(err)
	}
	same(t, "a second description", descriptions, again)
}

// sample is whole, since the events are few.
func (s *suite) sample(t *testing.T) {
	census := s.take(t, logs.CensusRequest{Query: s.query(window), Baseline: &baseline, Level: logs.Warn, Background: true, Sample: true})
	sample, records := census.Sample, s.where(whole, every)
	if sample == nil || len(sample.Lines) != len(records) || len(sample.Requests) != len(records) || sample.RequestShare != 1 || sample.Share("gateway") != 1 {
		t.Fatalf("the sample does not hold all %d events and requests", len(records))
	}
	var some []*logs.Line
	for i, line := range sample.Lines {
		r := records[max(0, slices.IndexFunc(records, func(r record) bool { return r.trace == line.TraceID }))]
		want := logs.Line{Time: r.time.UnixNano(), Duration: logs.NoDuration, Level: r.level, Service: r.service, Instance: r.host, Version: r.version, TraceID: r.trace, Status: r.status}
		if r.status != 0 {
			want.Duration = time.Duration(r.millis * 1e6)
		}
		same(t, "line", want, line, cmpopts.IgnoreFields(logs.Line{}, "Pattern", "Key"))
		if line.Time != records[i].time.UnixNano() || line.Pattern != s.patternOf(t, slices.Concat(census.Patterns, census.Background), r.kind) {
			t.Fatalf("line %d is out of order or has the wrong pattern: %+v", i, line)
		}
		if i%40 == 0 {
			some = append(some, &sample.Requests[len(records)-1-i].Lines[0], &sample.Lines[i])
		}
	}
	events, err := sample.Read(t.Context(), some)
	if err != nil || len(events) != len(some) {
		t.Fatalf("read %d events, %v", len(events), err)
	}
	for i, event := range events {
		same(t, "an event of the sample", []string{some[i].TraceID, some[i].Version}, []string{event.TraceID, event.Fields["version"].Text})
	}
}
