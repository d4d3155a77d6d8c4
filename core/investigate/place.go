package investigate

import (
	"math"
	"time"

	"github.com/searchops-dev/searchops/core/detect"
	"github.com/searchops-dev/searchops/core/logs"
)

// place narrows a change from cells to moments, given a share of its selection's lines.
func (a *analysis) place(c *change, lines []*logs.Line, share float64) {
	stretch := a.rangeOf(c.cells())
	c.since, c.until = stretch.From, a.window.To
	if c.Over {
		c.until = stretch.To
	}
	if c.kind == KindQuiet {
		a.placeFall(c, lines)
		return
	}
	if near := during(lines, a.edgeOf(c)); len(near) > 0 {
		c.since = a.turn(c, near, a.edgeOf(c).To, share)
	}
	c.lines = during(lines, logs.Range{From: c.since, To: c.until})
	if a.opensWithStray(c, share) {
		c.lines, c.since = c.lines[1:], instant(c.lines[1].Time)
	}
	if c.Over && len(c.lines) > 0 && share == 1 {
		c.until = justAfter(instant(c.lines[len(c.lines)-1].Time))
	}
}

// opensWithStray reports whether the first line of a rise lies so far before the others,
// at the pace at which those begin, that it is more likely one of the rare ones that any log has.
func (a *analysis) opensWithStray(c *change, share float64) bool {
	const pace = 8
	if len(c.lines) < fewestAsLoad || share < 1 {
		return false
	}
	gap, next := c.lines[1].Time-c.lines[0].Time, max(1, c.lines[1+pace].Time-c.lines[1].Time)
	perSecond := pace / time.Duration(next).Seconds()
	return time.Duration(gap) > detect.Factor*shortestMoment && perSecond*time.Duration(gap).Seconds() > math.Log(perSecond*a.clock.sum(cells{0, c.From})) &&
		// In a flood that comes in bursts, such pauses are usual.
		gap > longestGap(c.lines[1:min(len(c.lines), fewestAsLoad)])
}

func longestGap(lines []*logs.Line) (longest int64) {
	for i := 1; i < len(lines); i++ {
		longest = max(longest, lines[i].Time-lines[i-1].Time)
	}
	return longest
}

// edgeOf is the time in which a change began: its first cell and those beside it.
func (a *analysis) edgeOf(c *change) logs.Range {
	return a.rangeOf(cells{max(c.From-1, a.earliest), min(c.From+2, c.To)})
}

// turn finds the line with which a rise begins, among a share of all its lines up to some end.
func (a *analysis) turn(c *change, lines []*logs.Line, end time.Time, share float64) time.Time {
	times := make([]float64, len(lines))
	for i, line := range lines {
		times[i] = -end.Sub(instant(line.Time)).Seconds()
	}
	if c.sampled {
		share = 1
	}
	perSecond := share / max(a.clock.sum(c.cells()), a.window.step.Seconds())
	return instant(lines[detect.Turn(times, 0, c.Expected*perSecond, c.Count*perSecond)].Time)
}

// placeFall puts the start of a silence at the last line before it, if that is near.
func (a *analysis) placeFall(c *change, lines []*logs.Line) {
	before := during(lines, logs.Range{To: a.ranges[c.From].To})
	if c.Count*silentFactor > c.Expected {
		before = during(before, logs.Range{To: c.since})
	} else if len(before) > 0 {
		if last := instant(before[len(before)-1].Time); !last.Before(a.edgeOf(c).From) {
			c.since = last
		}
	}
	c.lines = before[max(0, len(before)-maxEventsRead):]
}

// moment is how far apart two changes may seem to begin although they began together:
// rare events tell the time less exactly than frequent ones.
func (a *analysis) moment(c *change) time.Duration {
	const gaps = 3
	events := max(c.Count, c.Expected)
	if events < 2 {
		return shortestMoment
	}
	gap := time.Duration(a.clock.sum(c.cells()) / events * float64(time.Second))
	if len(c.lines) == 0 || a.sample.Share(c.service) < 1 {
		gap = max(gap, a.window.step/gaps)
	}
	return min(max(gaps*gap, shortestMoment), max(longestMoment, a.window.step))
}
