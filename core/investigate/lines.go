package investigate

import (
	"maps"
	"net/http"
	"slices"
	"time"

	"github.com/searchops-dev/searchops/core/detect"
	"github.com/searchops-dev/searchops/core/logs"
)

// findInLines looks at what patterns do not tell apart: durations, statuses, routes and instances.
func (a *analysis) findInLines() {
	for _, service := range slices.Sorted(maps.Keys(a.lines)) {
		a.findSlow(service)
		if !isProblem(a.mildest) {
			a.findStatuses(service)
			a.findBusyRoutes(service)
			a.findQuietInstances(service)
		}
	}
}

// grouped sorts a service's lines into selections, in the order in which those first occur.
// Pick gives false for a line that belongs to none.
func (a *analysis) grouped(service string, pick func(*logs.Line) (selection, bool)) (selections []selection, lines [][]*logs.Line) {
	index := map[selection]int{}
	for _, line := range a.lines[service] {
		of, picked := pick(line)
		if !picked || line.Level.Rank() < a.mildest.Rank() {
			continue
		}
		of.service = service
		at, known := index[of]
		if !known {
			at, index[of] = len(selections), len(selections)
			selections, lines = append(selections, of), append(lines, nil)
		}
		lines[at] = append(lines[at], line)
	}
	return selections, lines
}

func (a *analysis) curveOfLines(lines []*logs.Line) curve {
	counts := a.newCurve()
	for _, line := range lines {
		a.count(counts, line.Time)
	}
	return counts
}

func (a *analysis) keepSampled(c *change) {
	c.sampled = a.sample.Share(c.service) < 1
	a.keep(c)
}

// findSlow looks at the durations of each route, or else of each pattern. One with few
// requests says little alone, and a slow request may log another line than a fast one,
// so all durations of the service are looked at together too.
func (a *analysis) findSlow(service string) {
	timed := func(line *logs.Line) bool {
		return line.Duration != logs.NoDuration && (!isProblem(line.Level) || line.Route != "" || isProblem(a.mildest))
	}
	kinds, lines := a.grouped(service, func(line *logs.Line) (selection, bool) {
		if line.Route != "" {
			return selection{route: line.Route}, timed(line)
		}
		return selection{pattern: line.Pattern, level: line.Level}, timed(line) && line.Pattern != nil
	})
	var most float64
	for i, of := range kinds {
		if c := a.slowdownIn(of, lines[i]); c != nil {
			a.keepSampled(c)
			most = max(most, c.Count)
		}
	}
	if len(kinds) > 1 {
		_, all := a.grouped(service, func(line *logs.Line) (selection, bool) { return selection{}, timed(line) })
		if c := a.slowdownIn(selection{service: service}, all[0]); c != nil && most < mostRequests*c.Count {
			// More of a kind that was always slow is a shift in the traffic.
			c.minor = c.minor || a.onlyMixShifted(c, lines)
			a.keepSampled(c)
		}
	}
	if len(kinds) > 0 && !slices.Contains(a.examined, "lines") {
		a.examined = append(a.examined, "lines")
	}
}

// onlyMixShifted reports whether a service's slow events are explained by each route being as slow as ever.
func (a *analysis) onlyMixShifted(c *change, kinds [][]*logs.Line) bool {
	var expected float64
	for _, lines := range kinds {
		var before, slowBefore, inside float64
		for _, line := range lines {
			switch cell, _ := a.cellOf(line.Time); {
			case cell < c.From:
				before++
				if line.Duration >= c.slowerThan {
					slowBefore++
				}
			case cell < c.To:
				inside++
			}
		}
		// Lines without a route are of one kind only if they are the whole of their requests.
		if before > 0 && (lines[0].Route != "" || lines[0].TraceID == "") {
			expected += inside * slowBefore / before
		}
	}
	return c.Count < detect.Factor*expected
}

func (a *analysis) slowdownIn(of selection, lines []*logs.Line) *change {
	if float64(len(lines)) < a.threshold {
		return nil
	}
	timings := make([]detect.Timing, 0, len(lines))
	for _, line := range lines {
		if cell, held := a.cellOf(line.Time); held {
			timings = append(timings, detect.Timing{Cell: cell, Duration: millis(line.Duration)})
		}
	}
	return a.slowdown(of, timings)
}

// slowdown scans durations in milliseconds for a lasting rise, and gives nil for none.
func (a *analysis) slowdown(of selection, timings []detect.Timing) *change {
	// A stall delays several requests at once, but one that lasts is no stall.
	shape := a.series(nil)
	shape.Share, shape.Clump = true, detect.Factor
	bar := a.threshold
	if a.recountsSlow && a.sample.Share(of.service) < 1 {
		bar = detect.Sure // a small sample holds few of one slow request in twenty, and only nominates
	}
	found, slower := detect.Slow(timings, shape, bar)
	if !slower || !lasts(found.Change) {
		return nil
	}
	of.slowerThan = time.Duration(found.Limit * float64(time.Millisecond))
	return &change{
		kind: KindSlow, selection: of, series: shape, Change: found.Change, margin: found.Surprise - a.threshold,
		minor:    found.Observed-found.Usual < millis(noticeable),
		observed: found.Observed, usual: found.Median, unit: UnitMs, timings: timings, slowShare: found.Count / found.Total,
	}
}

// findStatuses looks for failed requests in lines whose level does not show it.
func (a *analysis) findStatuses(service string) {
	statuses, lines := a.grouped(service, func(line *logs.Line) (selection, bool) {
		return selection{status: line.Status}, line.Status >= http.StatusBadRequest && !isProblem(line.Level)
	})
	for i, of := range statuses {
		counts := a.curveOfLines(lines[i])
		series := a.seriesAmong(counts, a.curveOfLines(a.lines[service]))
		if of.status >= http.StatusInternalServerError {
			if c := a.scan(KindError, of, series); c != nil {
				a.keepSampled(c)
			}
		} else if c := a.surge(of, series); c != nil {
			// Refused requests matter before they outnumber the others.
			c.minor = false
			a.keepSampled(c)
		}
	}
}

// findBusyRoutes looks for a route that got far more requests while the others did not.
func (a *analysis) findBusyRoutes(service string) {
	routes, lines := a.grouped(service, func(line *logs.Line) (selection, bool) { return selection{route: line.Route}, line.Route != "" })
	all := a.curveOfLines(slices.Concat(lines...))
	for i, of := range routes {
		if float64(len(lines[i])) < a.threshold {
			continue
		}
		counts := a.curveOfLines(lines[i])
		if series := a.seriesAmong(counts, all); len(series.Loads) > 0 {
			if c := a.surge(of, series); c != nil {
				a.keepSampled(c)
			}
		}
	}
}

// findQuietInstances looks for an instance that stopped while the others went on. One that
// was replaced by a new one, as in a release, is a minor change.
func (a *analysis) findQuietInstances(service string) {
	instances, lines := a.grouped(service, func(line *logs.Line) (selection, bool) {
		return selection{instance: line.Instance}, line.Instance != ""
	})
	all := a.curveOfLines(slices.Concat(lines...))
	for i, of := range instances {
		if len(instances) == 1 || float64(len(lines[i])) < a.threshold {
			continue
		}
		counts := a.curveOfLines(lines[i])
		c := a.scan(KindQuiet, of, a.seriesAmong(counts, all))
		if c == nil || !c.stopped() || !lasts(c.Change) {
			continue
		}
		c.minor = slices.ContainsFunc(lines, func(other []*logs.Line) bool {
			cell, _ := a.cellOf(other[0].Time)
			return cell >= a.earliest && other[0] != lines[i][0] && instant(other[0].Time).Sub(a.ranges[c.From].From).Abs() < markReach
		})
		a.keepSampled(c)
	}
}
