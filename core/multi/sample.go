package multi

import (
	"cmp"
	"context"
	"math"
	"slices"
	"strconv"

	"github.com/searchops-dev/searchops/core/count"
	"github.com/searchops-dev/searchops/core/logs"
)

// sample joins the members' samples. Where they took a service, or requests, at
// different shares, the fuller ones are thinned to the least, so that the whole is even.
func (c *census) sample() *logs.Sample {
	merged := &logs.Sample{Shares: map[string]float64{}, RequestShare: 1, Read: c.read}
	for _, a := range c.answers {
		if own := a.value.Sample; own != nil {
			for service, share := range own.Shares {
				merged.Shares[service] = min(merged.Share(service), share)
			}
			if len(own.Requests) > 0 {
				merged.RequestShare = min(merged.RequestShare, own.RequestShare)
			}
		}
	}
	byTrace := map[uint64]int{}
	for i, a := range c.answers {
		own := cmp.Or(a.value.Sample, &logs.Sample{})
		for _, line := range own.Lines {
			if keep := merged.Share(line.Service) / own.Share(line.Service); keep >= 1 || float64(count.TraceHash(strconv.Itoa(line.Key)))/math.MaxUint64 < keep {
				merged.Lines = append(merged.Lines, c.adopt(line, i))
			}
		}
		for _, request := range own.Requests {
			if own.RequestShare > merged.RequestShare && !count.InRequestShare(request.TraceID, merged.RequestShare) {
				continue
			}
			at, known := byTrace[count.TraceHash(request.TraceID)]
			if !known {
				at, merged.Requests = len(merged.Requests), append(merged.Requests, logs.Request{TraceID: request.TraceID})
				byTrace[count.TraceHash(request.TraceID)] = at
			}
			c.join(&merged.Requests[at], request, i)
		}
	}
	slices.SortStableFunc(merged.Lines, byTime)
	count.SortRequests(merged.Requests)
	return merged
}

func byTime(a, b logs.Line) int { return cmp.Compare(a.Time, b.Time) }

// join adds what one answer has of a request.
func (c *census) join(request *logs.Request, own logs.Request, answer int) {
	request.Cut = request.Cut || own.Cut
	for _, line := range own.Lines {
		request.Lines = append(request.Lines, c.adopt(line, answer))
	}
	if len(request.Lines) > len(own.Lines) {
		slices.SortStableFunc(request.Lines, byTime)
	}
	if len(request.Spans) == 0 {
		request.Spans = own.Spans
	} else if len(own.Spans) > 0 {
		request.Spans = slices.Concat(request.Spans, own.Spans)
		slices.SortStableFunc(request.Spans, func(a, b logs.Span) int { return count.CompareSpans(&a, &b) })
	}
}

// adopt gives a member's line the merged pattern, and a key that also tells the answer.
func (c *census) adopt(line logs.Line, answer int) logs.Line {
	line.Pattern, line.Key = c.merged[line.Pattern], line.Key*len(c.answers)+answer
	return line
}

func (c *census) read(ctx context.Context, lines []*logs.Line) ([]logs.Event, error) {
	events := make([]logs.Event, len(lines))
	for i, a := range c.answers {
		var own []*logs.Line
		var places []int
		for at, line := range lines {
			if line.Key%len(c.answers) == i {
				theirs := *line
				theirs.Key /= len(c.answers)
				own, places = append(own, &theirs), append(places, at)
			}
		}
		if len(own) == 0 {
			continue
		}
		found, err := a.value.Sample.Read(ctx, own)
		if err != nil {
			return nil, err
		}
		nameSource(found, a.name)
		for j, event := range found {
			events[places[j]] = event
		}
	}
	return events, nil
}
