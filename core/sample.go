package core

import (
	"context"
	"math/rand/v2"

	"github.com/searchops-dev/searchops/core/fault"
	"github.com/searchops-dev/searchops/core/logs"
)

// eventSample is some events with their fields, of which each of total had the same chance to be one.
type eventSample struct {
	events   []logs.Event
	total    int64
	coverage logs.Coverage
}

func (s *eventSample) count(total int64, coverage logs.Coverage) {
	s.total += total
	s.coverage = logs.Coverage{Fields: coverage.Fields, Partial: s.coverage.Partial || coverage.Partial, Warnings: append(s.coverage.Warnings, coverage.Warnings...)}
}

// sample draws about sampledEvents from the events of queries that do not overlap. The same data gives the same sample.
func (t *target) sample(ctx context.Context, queries ...logs.Query) (*eventSample, error) {
	if sampler, ok := t.Provider.(logs.Sampler); ok {
		return sampleBy(ctx, sampler, queries)
	}
	var drawn eventSample
	censuses := make([]*logs.Census, len(queries))
	// oneIn is how many events each one that is drawn stands for.
	oneIn := 1.0
	for i, q := range queries {
		census, err := t.Census(ctx, logs.CensusRequest{Query: q, Sample: true})
		if err != nil {
			return nil, err
		}
		censuses[i] = census
		drawn.count(windowTotal(census), census.Coverage)
		if census.Sample == nil {
			return nil, fault.New(fault.Unsupported, "the source %q cannot give a sample of its events", t.source.Name).WithHint("Use aggregate with --group-by.")
		}
		for _, share := range census.Sample.Shares {
			if share > 0 {
				oneIn = max(oneIn, 1/share)
			}
		}
	}
	oneIn = max(oneIn, float64(drawn.total)/sampledEvents)
	for i, census := range censuses {
		events, err := t.draw(ctx, queries[i], census, oneIn)
		if err != nil {
			return nil, err
		}
		if len(census.Sample.Lines) == 0 && int64(len(events)) < windowTotal(census) {
			drawn.coverage.Warnings = append(drawn.coverage.Warnings, fault.Warn("uneven_sample", "These events state no time, so the last of them were examined and not an even sample."))
		}
		drawn.events = append(drawn.events, events...)
	}
	return &drawn, nil
}

func sampleBy(ctx context.Context, sampler logs.Sampler, queries []logs.Query) (*eventSample, error) {
	var drawn eventSample
	var parts []logs.Drawn[logs.Event]
	for _, q := range queries {
		page, err := sampler.Sample(ctx, q, sampledEvents)
		if err != nil {
			return nil, err
		}
		drawn.count(page.Total, page.Coverage)
		parts = append(parts, logs.Drawn[logs.Event]{Items: page.Events, Total: page.Total})
	}
	drawn.events = logs.MergeDrawn(parts, sampledEvents).Items
	return &drawn, nil
}

// draw reads one in so many of a census's events. The census's own sample
// favours small services, which the chance that each line gets here undoes.
func (t *target) draw(ctx context.Context, q logs.Query, census *logs.Census, oneIn float64) ([]logs.Event, error) {
	sample, total := census.Sample, windowTotal(census)
	if total == 0 {
		return nil, nil
	}
	if len(sample.Lines) == 0 {
		// Events without a time are in no sample.
		page, err := t.Search(ctx, logs.Search{Query: q, Limit: max(1, int(float64(total)/oneIn)), WithFields: true, SkipTotal: true})
		if err != nil {
			return nil, err
		}
		return page.Events, nil
	}
	// Taking every n-th line would fall in step with logs that go round their hosts.
	dice := rand.New(rand.NewPCG(1, 1))
	var lines []*logs.Line
	for i, line := range sample.Lines {
		if dice.Float64()*oneIn*sample.Share(line.Service) < 1 {
			lines = append(lines, &sample.Lines[i])
		}
	}
	return sample.Read(ctx, lines)
}

// windowTotal counts the events of a census's window.
func windowTotal(census *logs.Census) int64 {
	total := census.Unassigned.Window.Count
	for _, p := range census.Patterns {
		total += p.Total().Window.Count
	}
	return total
}
