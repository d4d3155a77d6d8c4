package logfile

import (
	"context"
	"slices"
	"strconv"
	"time"

	"github.com/searchops-dev/searchops/core/count"
	"github.com/searchops-dev/searchops/core/fault"
	"github.com/searchops-dev/searchops/core/logs"
)

// Search implements logs.Provider.
func (p *Provider) Search(ctx context.Context, search logs.Search) (*logs.Page, error) {
	s, err := p.look(ctx, search.Index)
	if err != nil {
		return nil, err
	}
	defer s.listing.Release()
	page, err := s.engine().Search(ctx, search)
	if err != nil {
		return nil, err
	}
	page.Coverage = s.coverage(ctx, search.Query, search.LargestOf)
	return page, nil
}

// Aggregate implements logs.Provider.
func (p *Provider) Aggregate(ctx context.Context, request logs.Aggregation) (*logs.Aggregated, error) {
	s, err := p.look(ctx, request.Index)
	if err != nil {
		return nil, err
	}
	defer s.listing.Release()
	result, err := s.engine().Aggregate(ctx, request)
	if err != nil {
		return nil, err
	}
	result.Coverage = s.coverage(ctx, request.Query, request.GroupBy, request.ThenBy, request.MetricField)
	return result, nil
}

// Census implements logs.Provider.
func (p *Provider) Census(ctx context.Context, request logs.CensusRequest) (*logs.Census, error) {
	s, err := p.look(ctx, request.Index)
	if err != nil {
		return nil, err
	}
	held := describeWithin
	if slices.ContainsFunc(s.parts, func(pt *part) bool { return pt.Open }) {
		held = describePipeWithin
	}
	defer func() { time.AfterFunc(held, s.listing.Release) }()
	census, err := s.census(ctx, request)
	if err != nil {
		return nil, err
	}
	var fields []string
	if request.Level != "" {
		fields = append(fields, string(logs.RoleLevel))
	}
	ofCounting := census.Warnings
	census.Coverage = s.coverage(ctx, request.Query, fields...)
	census.Warnings = append(census.Warnings, ofCounting...)
	if request.Sample {
		census.Warnings = slices.DeleteFunc(census.Warnings, func(w fault.Warning) bool { return w.Code == onlySpans })
	}
	return census, nil
}

// Spans implements logs.SpanReader.
func (p *Provider) Spans(ctx context.Context, search logs.SpanSearch) (*logs.SpanPage, error) {
	s, err := p.look(ctx, search.Index)
	if err != nil {
		return nil, err
	}
	defer s.listing.Release()
	page, err := s.engine().Spans(ctx, search)
	if err != nil {
		return nil, err
	}
	page.Warnings = append(listingWarnings(s.listing), s.spanWarnings()...)
	page.Partial = len(page.Warnings) > 0
	return page, nil
}

func (s *snapshot) engine() count.Engine {
	return count.Engine{Stream: s, Zone: s.options.Zone, Budget: s.budget}
}

// Name implements count.Stream.
func (s *snapshot) Name(at count.Ref) (id, index string) {
	pt := s.parts[at.Input]
	i := min(int(at.Offset/s.chunkBytes), len(pt.chunks)-1)
	for pt.chunks[i].start > at.Offset {
		i--
	}
	return position(pt.Name, pt.linesBefore[i]+int(at.Line)), ""
}

func position(name string, linesBefore int) string { return name + ":" + strconv.Itoa(linesBefore+1) }
