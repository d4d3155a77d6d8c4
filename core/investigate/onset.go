package investigate

import (
	"cmp"
	"context"
	"slices"
	"time"

	"github.com/searchops-dev/searchops/core/logs"
)

// onsetOfRises sets the onset to the first event of the rises that make up the incident.
func (a *analysis) onsetOfRises(ctx context.Context, locate locator) {
	incident := a.incident()
	if len(incident) == 0 {
		a.onsetOfRareProblems(ctx, locate)
		return
	}
	var blurred []*row
	for _, r := range incident {
		if !a.beginsWithFirstEvent(r) {
			blurred = append(blurred, r)
		} else if a.onset.IsZero() || r.first.Before(a.onset) {
			a.onset, a.opener = r.first, r
		}
	}
	if len(blurred) > 0 {
		r := slices.MinFunc(blurred, func(x, y *row) int {
			return cmp.Or(x.signal.sureBy(x.rise)-y.signal.sureBy(y.rise), x.rise.from-y.rise.from)
		})
		filter := logs.Matches{Template: r.Template}
		if at := a.pinpoint(ctx, locate, filter, r.signal, r.rise); !at.IsZero() {
			a.onset, a.opener = at, r
		}
	}
	a.takeInForerunner()
}

// incident is the strongest rise and those that lead up to it without a pause.
// A smaller one that was over well before is another matter.
func (a *analysis) incident() []*row {
	rises := slices.DeleteFunc(slices.Clone(a.rows), func(r *row) bool { return !r.rose })
	if len(rises) == 0 {
		return nil
	}
	lead := slices.MaxFunc(rises, func(x, y *row) int { return cmp.Compare(x.weigh(x.rise.strength()), y.weigh(y.rise.strength())) })
	start := a.rangeOf(lead.rise.span).From
	slices.SortStableFunc(rises, func(x, y *row) int { return y.rise.to - x.rise.to })
	for i, r := range rises {
		during := a.rangeOf(r.rise.span)
		if start.Sub(during.To) > a.reach(start, together) {
			return rises[:i]
		}
		start = earlier(start, during.From)
	}
	return rises
}

// beginsWithFirstEvent reports whether nothing of the pattern, not even a stray
// event, precedes its rise.
func (a *analysis) beginsWithFirstEvent(r *row) bool {
	return r.rise.from >= a.window.from && a.window.Contains(r.first) && r.signal.counts.sum(span{0, r.rise.from}) == 0
}

// onsetOfRareProblems finds a rise that is spread too thinly for any one pattern to show it.
func (a *analysis) onsetOfRareProblems(ctx context.Context, locate locator) {
	tallies := []logs.ServiceTally{{Periods: a.census.Unassigned}}
	for _, r := range a.rows {
		if isProblem(r.Level) && r.total.Window.Count <= mostWhenRare {
			tallies = append(tallies, r.Services...)
		}
	}
	all := &signal{counts: a.curveOf(tallies), clock: a.clock, load: a.firstUsable(a.ordinary.all, a.harmless), burst: a.burst}
	if all.counts.total() < fewestToRise {
		return
	}
	threshold := thresholdFor(len(a.rows))
	if rise := a.find(all, up, threshold); rise.surprise >= threshold {
		a.onset = a.pinpoint(ctx, locate, logs.MinLevel{Level: logs.Warn}, all, rise)
	}
}

// takeInForerunner moves the onset back to a pattern that first appeared so
// shortly before it that chance is unlikely, however few events it has.
func (a *analysis) takeInForerunner() {
	onset := a.onset
	if onset.Before(a.window.From) {
		return
	}
	newcomers := a.newcomerRates(onset)
	for _, r := range a.rows {
		if r.total.Baseline.Count > 0 || !a.window.Contains(r.first) || !r.first.Before(a.onset) {
			continue
		}
		lead := onset.Sub(r.first)
		if _, kind := a.arrival(r, onset); lead <= a.reach(onset, kind) && newcomers[kind]*lead.Seconds() <= forerunnerChance {
			a.onset, a.opener = r.first, r
		}
	}
}

// arrival says whether a pattern first came as one event or as several.
type arrival int

const (
	alone arrival = iota
	together
)

// arrival gives the cell of a pattern's first event in either period, -1 if it has none, and how it came.
func (a *analysis) arrival(r *row, onset time.Time) (int, arrival) {
	counts := a.curveOf(r.Services)
	cell := slices.IndexFunc(counts, func(n float64) bool { return n > 0 })
	cells := 1 + int(a.reach(onset, together)/a.window.step)
	if cell < 0 || counts.sum(span{cell, min(len(counts), cell+cells+1)}) < 2 {
		return cell, alone
	}
	return cell, together
}

// newcomerRates is how many patterns first appeared per second, by how they
// came, in the later half of the calm. Chronic ones have all appeared by then.
func (a *analysis) newcomerRates(onset time.Time) (rates [2]float64) {
	end := a.cellAt(onset.Add(-a.reach(onset, together)))
	seconds := a.clock.sum(span{end / 2, end})
	for _, r := range a.rows {
		if cell, kind := a.arrival(r, onset); cell >= end/2 && cell < end && seconds > 0 {
			rates[alone] += 1 / seconds
			if kind == together {
				rates[together] += 1 / seconds
			}
		}
	}
	return rates
}

// reach is how long before t something may have happened and still belong to
// it: a small part of the calm that was observed, and less for a single event.
func (a *analysis) reach(t time.Time, kind arrival) time.Duration {
	calm := time.Duration(a.clock.sum(span{0, a.cellAt(t)}) * float64(time.Second))
	if kind == alone {
		return min(max(calm/200, 5*time.Second), 30*time.Second)
	}
	return min(max(calm/25, time.Minute), 5*time.Minute, max(calm/4, 5*time.Second))
}

// onsetOfLulls sets the onset of a failure that logs no problem: the last event
// before the strongest lull.
func (a *analysis) onsetOfLulls(ctx context.Context, locate locator) {
	if len(a.quiet) == 0 {
		return
	}
	l := a.quiet[0]
	if !a.adjacent && a.clock.sum(span{a.window.from, l.fall.from}) == 0 {
		a.onset = a.cells[l.fall.from].From // it was quiet all along
		return
	}
	a.onset = a.pinpoint(ctx, locate, l.filter(), l.signal, l.fall)
}

// pinpoint finds the event at which a shift begins. Where an onset is already
// known, it gives the zero time unless the shift was surely under way before.
func (a *analysis) pinpoint(ctx context.Context, locate locator, filter logs.Filter, s *signal, found shift) time.Time {
	start, seconds := a.cells[found.from].From, s.clock.sum(found.span)
	around := span{found.from - 1, min(found.to, s.sureBy(found)+1)}
	if !a.adjacent {
		around.from = max(around.from, a.window.from)
	}
	turn := turning{
		filter: filter, within: a.rangeOf(around), events: s.counts.sum(around),
		before: max(found.expected/seconds, 0.5/s.clock.sum(found.ref)), after: max(found.count, 0.5) / seconds,
	}
	sure := a.onset.IsZero() || !a.cells[s.sureBy(found)-1].To.After(a.onset)
	if !sure {
		if !start.Before(a.onset) {
			return time.Time{}
		}
		turn.within.To = earlier(turn.within.To, a.onset)
	}
	at, surprise := locate(ctx, turn)
	switch {
	case !sure && surprise/found.dispersion < sureSurprise:
		return time.Time{}
	case at.IsZero():
		return start
	}
	return at
}
