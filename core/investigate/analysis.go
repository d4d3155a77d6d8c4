package investigate

import (
	"cmp"
	"maps"
	"slices"
	"time"

	"github.com/searchops-dev/searchops/core/detect"
	"github.com/searchops-dev/searchops/core/logs"
	"github.com/searchops-dev/searchops/core/tasks"
)

// analysis finds what changed in one census. It reads nothing more.
type analysis struct {
	census *logs.Census
	// grid is nil when no event has a time.
	*grid
	// mildest is the level below which nothing is a lead; empty unless the user named one.
	mildest logs.Level
	// filters says which requests to follow, as spans are not selected by the query.
	filters Filters
	// levelless is set when no event states a level, so that any new line may be a problem.
	levelless bool
	// parts holds the events of each pattern in each service at each level.
	parts  []*part
	partOf map[partKey]*part
	// load counts each service's ordinary events, and systemLoad those of all.
	load       map[string]curve
	systemLoad curve
	// sample is never nil, and lines holds its lines by service.
	sample *logs.Sample
	lines  map[string][]*logs.Line
	// threshold is the surprise that a change needs, given the number of series.
	threshold float64
	// recountsSlow is set when a server can count the events beyond a duration.
	recountsSlow bool

	changes []*change
	// ended holds the problems that stopped, each since it did.
	ended []*change
	// examined lists where durations were found.
	examined []string
}

// part is the events of one pattern in one service at one level.
type part struct {
	selection
	tally  *logs.ServiceTally
	counts curve
	total  float64
	// lines are those in the sample.
	lines []*logs.Line
	// ordinary is set when the part is counted in its service's load.
	ordinary bool
}

type partKey struct {
	pattern *logs.Pattern
	service string
	level   logs.Level
}

func newAnalysis(census *logs.Census, window logs.Range, baseline *logs.Range, mildest logs.Level) *analysis {
	a := &analysis{census: census, mildest: mildest, sample: cmp.Or(census.Sample, &logs.Sample{}), lines: map[string][]*logs.Line{}, partOf: map[partKey]*part{}}
	if !window.Bounded() {
		return a
	}
	a.grid, a.levelless = newGrid(census, window, baseline), true
	for _, p := range slices.Concat(census.Patterns, census.Background) {
		a.levelless = a.levelless && p.Level == ""
		for i := range p.Services {
			tally := &p.Services[i]
			own := &part{selection: selection{service: tally.Service, pattern: p, level: tally.Level}, tally: tally}
			a.parts, a.partOf[partKey{p, tally.Service, tally.Level}] = append(a.parts, own), own
		}
	}
	tasks.Each(a.parts, func(_ int, p *part) {
		p.counts = a.curveOf(*p.tally)
		p.total = p.counts.total()
	})
	for i := range a.sample.Lines {
		line := &a.sample.Lines[i]
		if _, held := a.cellOf(line.Time); !held {
			continue
		}
		a.lines[line.Service] = append(a.lines[line.Service], line)
		if p := a.partOf[partKey{line.Pattern, line.Service, line.Level}]; p != nil {
			p.lines = append(p.lines, line)
		}
	}
	a.threshold = detect.Threshold(len(a.parts))
	a.measureLoad()
	return a
}

// comparable reports whether the window holds anything that could have changed.
func (a *analysis) comparable() bool { return a.grid != nil && a.traffic.sum(a.window.cells) > 0 }

// findChanges scans every signal that the census holds. Each scan works on its own copy of the analysis.
func (a *analysis) findChanges() error {
	scans := []func(*analysis){(*analysis).findRises, (*analysis).findFalls, (*analysis).findInLines}
	if !isProblem(a.mildest) {
		scans = append(scans, (*analysis).findInRequests)
	}
	copies := slices.Repeat([]analysis{*a}, len(scans))
	var scanning tasks.Group
	for i, scan := range scans {
		scanning.Go(func() error {
			scan(&copies[i])
			return nil
		})
	}
	if err := scanning.Wait(); err != nil {
		return err
	}
	for i := range copies {
		a.changes, a.ended = append(a.changes, copies[i].changes...), append(a.ended, copies[i].ended...)
		a.examined = append(a.examined, copies[i].examined...)
	}
	return nil
}

// findFalls looks for problems that ended, and then for other lines that did.
func (a *analysis) findFalls() {
	if a.findRecoveries(); !isError(a.mildest) {
		a.findQuiet()
	}
}

// measureLoad leaves out of the traffic what does not show how busy a service is: problems,
// batch jobs, start-up chatter and lines that only begin well into the data.
func (a *analysis) measureLoad() {
	a.load = map[string]curve{}
	for _, traffic := range a.census.Traffic {
		a.load[traffic.Service] = a.curveOf(traffic)
	}
	for _, p := range a.parts {
		extent, occupied := p.counts.extent(), p.counts.occupied(cells{0, len(p.counts)})
		inBatches := occupied*fewestCells < len(p.counts) && p.total >= float64(occupied*fewestCells)
		p.ordinary = !isProblem(p.level) && extent.from < max(a.settled, a.window.from) && extent.to > a.settled && !inBatches
		if load := a.load[p.service]; !p.ordinary && load != nil {
			for i, n := range p.counts {
				load[i] = max(0, load[i]-n)
			}
		}
	}
	a.systemLoad = a.newCurve()
	for _, service := range a.services() {
		a.systemLoad.add(a.load[service])
	}
}

func (a *analysis) services() []string { return slices.Sorted(maps.Keys(a.load)) }

// seriesOf puts a part up against time, the rest of its service's load and the rest of the system's.
func (a *analysis) seriesOf(p *part) detect.Series {
	if p.ordinary {
		return a.seriesAmong(p.counts, a.load[p.service], a.systemLoad)
	}
	return a.series(p.counts, a.load[p.service], a.systemLoad)
}

// scan looks for a change of some kind in a series, and gives nil for none.
func (a *analysis) scan(kind Kind, of selection, series detect.Series) *change {
	if (kind == KindQuiet || kind == KindSurge) && a.baseline.len() == 0 {
		// Traffic begins some time after a start, and only what went on for a good while can be missed.
		series.Earliest = a.settled
	}
	found, changed := detect.Scan(series, wayOf(kind), a.threshold)
	if !changed {
		return nil
	}
	return &change{kind: kind, selection: of, series: series, Change: found, margin: found.Surprise - a.threshold}
}

// keep records a change, after giving it the times, lines and requests that the sample tells.
func (a *analysis) keep(c *change) {
	if c.unit == "" {
		c.observed, c.usual, c.unit = c.Count, c.Expected, UnitEvents
	}
	if c.since.IsZero() {
		a.place(c, a.linesOf(&c.selection), a.sample.Share(c.service))
	}
	if c.requests == nil && c.kind != KindQuiet {
		c.requests = requestsOf(c.lines)
	}
	a.changes = append(a.changes, c)
}

// linesOf lists the sampled lines of a selection.
func (a *analysis) linesOf(s *selection) (lines []*logs.Line) {
	among := a.lines[s.service]
	if p := a.partOf[partKey{s.pattern, s.service, s.level}]; p != nil {
		among = p.lines
	}
	for _, line := range among {
		if s.holds(line) {
			lines = append(lines, line)
		}
	}
	return lines
}

// during cuts lines in time order down to a range.
func during(lines []*logs.Line, within logs.Range) []*logs.Line {
	index := func(t time.Time, open int) int {
		if t.IsZero() {
			return open
		}
		at, _ := slices.BinarySearchFunc(lines, t.UnixNano(), func(line *logs.Line, at int64) int { return cmp.Compare(line.Time, at) })
		return at
	}
	from := index(within.From, 0)
	return lines[from:max(from, index(within.To, len(lines)))]
}

func requestsOf(lines []*logs.Line) map[string]bool {
	requests := map[string]bool{}
	for _, line := range lines {
		if line.TraceID != "" {
			requests[line.TraceID] = true
		}
	}
	return requests
}

// lasts reports whether a change went on, where a burst or a stall is over in a moment.
func lasts(found detect.Change) bool { return found.Active >= fewestCells }
