package investigate

import (
	"cmp"
	"context"
	"slices"
	"time"

	"github.com/searchops-dev/searchops/core/fault"
	"github.com/searchops-dev/searchops/core/logs"
)

// zoom analyses the busy part of a window that a few stray times have stretched
// so far that nearly everything shares one cell. The counts stay those of the whole window.
func (r *run) zoom(ctx context.Context) {
	a := r.analysis
	if a.grid == nil || r.baseline != nil || a.window.step < time.Second {
		return
	}
	crowded := a.crowded()
	if crowded.len() == 0 {
		return
	}
	busy := extentWithin(a.census, a.rangeOf(crowded))
	closer, err := r.provider.Census(ctx, logs.CensusRequest{Query: r.During(busy), Level: r.Level, Background: r.wantsQuiet(), Sample: true})
	if err != nil {
		r.degrade("changes within the busy part of the window were not looked for", err)
		return
	}
	graft(a.census, closer)
	r.analyse(a.census, busy)
	r.warn(fault.Warn("busy_part", "Nearly all events fall %s, so the timeline and the trends cover only that.", between(busy)))
}

// crowded finds the few cells that hold nearly everything, and is empty if there are none such.
func (g *grid) crowded() cells {
	var best cells
	for from := range g.traffic {
		if run := (cells{from, min(from+crowdedCells, len(g.traffic))}); g.traffic[from] > 0 && g.traffic.sum(run) > g.traffic.sum(best) {
			best = cells{from, from + g.traffic[from:run.to].extent().to}
		}
	}
	if total := g.traffic.total(); g.traffic.occupied(g.window.cells) > 2*crowdedCells || total < fewestAsBaseline || g.traffic.sum(best) < crowdedShare*total {
		return cells{}
	}
	return best
}

// extentWithin narrows a range to the first and last events known to lie in it.
func extentWithin(census *logs.Census, outer logs.Range) logs.Range {
	tallies := slices.Clone(census.Traffic)
	for _, p := range slices.Concat(census.Patterns, census.Background) {
		tallies = append(tallies, p.Services...)
	}
	inner := logs.Range{From: outer.To, To: outer.From}
	for i := range tallies {
		first, last := tallies[i].Window.Span()
		if outer.Contains(first) {
			inner.From = earlier(inner.From, floor(first, time.Millisecond))
		}
		if outer.Contains(last) {
			inner.To = later(inner.To, justAfter(last))
		}
	}
	if inner.From.Equal(outer.To) {
		inner.From = outer.From
	}
	if !inner.To.After(inner.From) {
		inner.To = outer.To
	}
	return inner
}

// graft gives a census the finer series of one over part of its window.
func graft(census, closer *logs.Census) {
	finer := map[string][]logs.ServiceTally{}
	for _, p := range closer.Patterns {
		finer[p.Template.String()] = p.Services
	}
	own := map[string]*logs.Pattern{}
	for _, p := range census.Patterns {
		own[p.Template.String()] = p
		graftSeries(p.Services, finer[p.Template.String()])
	}
	if census.Sample = closer.Sample; census.Sample != nil {
		for i := range census.Sample.Lines {
			if line := &census.Sample.Lines[i]; line.Pattern != nil {
				line.Pattern = cmp.Or(own[line.Pattern.Template.String()], line.Pattern)
			}
		}
	}
	census.Traffic, census.Background = slices.Clone(census.Traffic), closer.Background
	graftSeries(census.Traffic, closer.Traffic)
	census.Unassigned.Window.Series = closer.Unassigned.Window.Series
}

func graftSeries(tallies, finer []logs.ServiceTally) {
	for i := range tallies {
		window := &tallies[i].Window
		if at := slices.IndexFunc(finer, func(t logs.ServiceTally) bool { return t.Service == tallies[i].Service && t.Level == tallies[i].Level }); at >= 0 {
			window.Series = finer[at].Window.Series
		} else {
			window.Series = logs.Series{}
		}
	}
}
