package investigate

import (
	"fmt"
	"net/http"
	"slices"
	"time"

	"github.com/searchops-dev/searchops/core/detect"
	"github.com/searchops-dev/searchops/core/trace"
)

// exportDelay is how long OpenTelemetry holds spans back by default. A request that
// ended less than that before the data does may still lack some.
const exportDelay = 5 * time.Second

// fork is a place from which requests go on, and turn one of the ways.
type fork struct {
	chances
	ways int
}

type turn struct {
	trace.Step
	fork *fork
	seen []sighting
	// order holds, for each sighting, how many steps its request had taken before.
	order []int32
}

// opensChain reports whether a turn leads to the first line that a service without spans logs for a request.
func (t *turn) opensChain() bool { return t.Within == trace.NoSpan && t.From == trace.BeginLines }

type turns struct {
	list   []*turn
	byStep map[trace.Step]*turn
	// forks is by a step without its To.
	forks map[trace.Step]*fork
}

func (t *turns) of(step trace.Step) *turn {
	if found := t.byStep[step]; found != nil {
		return found
	}
	if t.byStep == nil {
		t.byStep, t.forks = map[trace.Step]*turn{}, map[trace.Step]*fork{}
	}
	origin := trace.Step{Within: step.Within, From: step.From, Again: step.Again}
	if t.forks[origin] == nil {
		t.forks[origin] = &fork{}
	}
	t.forks[origin].ways++
	t.byStep[step] = &turn{Step: step, fork: t.forks[origin]}
	t.list = append(t.list, t.byStep[step])
	return t.byStep[step]
}

// isWhole reports whether the current request seems to be all there. One that is not would look like an early end.
func (s *requestScan) isWhole() bool {
	t, end := s.tree, int64(0)
	if s.sample.Requests[s.current].Cut {
		return false
	}
	if len(t.Nodes) > 0 {
		if end = t.Nodes[0].To(); t.Nodes[0].After < len(t.Nodes) {
			return false
		}
	} else {
		end = t.Lines[len(t.Lines)-1].Time
	}
	_, held := s.cellOf(end + int64(exportDelay))
	return held
}

func (s *requestScan) noteTurns(steps []trace.Taken) {
	if !s.isWhole() {
		return
	}
	for i, step := range steps {
		seen, held := s.sight(step.Node, step.Line)
		if !held {
			continue
		}
		t := s.turns.of(step.Step)
		if t.fork.add(&seen); len(t.seen) == 0 || t.seen[len(t.seen)-1].request != s.current {
			t.seen, t.order = append(t.seen, seen), append(t.order, int32(i))
		}
	}
}

// detour is a turn that became far more common.
type detour struct {
	*turn
	series detect.Series
	detect.Change
	margin float64
}

// findDetours gives, for each service, the turn at which requests first leave their usual path.
// What they do differently after that follows from it.
func (s *requestScan) findDetours() []*change {
	detours := s.scanTurns()
	firstAt := map[int32]int32{}
	for _, d := range detours {
		for i, seen := range d.seen {
			if at, known := firstAt[seen.request]; seen.in(d.Change) && (!known || d.order[i] < at) {
				firstAt[seen.request] = d.order[i]
			}
		}
	}
	var changes []*change
	for _, d := range detours {
		var first float64
		for i, seen := range d.seen {
			if seen.in(d.Change) && firstAt[seen.request] == d.order[i] {
				first++
			}
		}
		// A failure that is the first line of its service is told by that line. It only keeps later turns from being first.
		if first > d.Count/2 && !d.opensChain() {
			changes = append(changes, s.changeOf(d))
		}
	}
	return weightiestOfEach(changes)
}

func (s *requestScan) scanTurns() (detours []*detour) {
	// A place with one way out is no fork, and what a service logs first is up to its caller, unless it is a failure.
	candidates := slices.DeleteFunc(slices.Clone(s.turns.list), func(t *turn) bool {
		first := t.seen[0].line
		return t.fork.ways == 1 || t.opensChain() && !isProblem(first.Level) && first.Status < http.StatusBadRequest
	})
	sizes := make([]int, len(candidates))
	for i, t := range candidates {
		sizes[i] = len(t.seen)
	}
	slices.Sort(sizes)
	threshold := detect.Threshold(len(candidates))
	for _, t := range candidates {
		if len(t.seen) < 2 {
			continue
		}
		d := &detour{turn: t, series: s.shareSeries(t.seen, &t.fork.chances)}
		found, rose := detect.Scan(d.series, detect.Up, threshold)
		if d.Change, d.margin = found, found.Surprise-threshold; !rose || !lasts(found) {
			asRare, _ := slices.BinarySearch(sizes, len(t.seen)+1)
			d.Change, d.margin = sinceFirst(d.series, t.seen, asRare)
		}
		if d.margin >= 0 {
			detours = append(detours, d)
		}
	}
	return detours
}

// changeOf tells a detour. It is charged to the service that took the turn, even right after a call.
func (s *requestScan) changeOf(d *detour) *change {
	var c *change
	if first := d.seen[0]; first.span != nil {
		c = s.located(KindDetour, first.span.Service, d.series, d.Change, d.seen)
	} else {
		c = s.located(KindDetour, first.line.Service, d.series, d.Change, d.seen)
		c.located = !s.walker.Coarse.Any()
	}
	if line := d.seen[0].line; line != nil && d.Step.To != trace.End && line.Service == c.service {
		c.pattern, c.level = line.Pattern, line.Level
	}
	c.margin = d.margin
	// Traffic comes in runs of one kind. A turn that did no harm and is over needs more than a run's evidence.
	c.minor = d.Over && d.margin < d.Surprise/detect.Factor
	c.measureShare()
	c.title = s.detourTitle(d, c.service) + " " + shareWords(c)
	return c
}

func (s *requestScan) detourTitle(d *detour, service string) string {
	places, step := s.walker.Places.List, d.Step
	name := func(place int32) string {
		if p := places[place]; p.Service != service {
			return shorten(p.Service, maxValueChars) + " " + nameOf(p)
		}
		return nameOf(places[place])
	}
	subject, after := "Requests", ""
	if step.Within != trace.NoSpan {
		subject = "Requests in " + name(step.Within)
	}
	if step.From >= 0 {
		after = " after " + name(step.From)
		if repeats := (trace.Step{Within: step.Within, From: step.From, To: step.From}); !step.Again && step != repeats && s.turns.byStep[repeats] != nil {
			after = " after only one " + name(step.From)
		}
	}
	switch {
	case step.To != trace.End:
		return fmt.Sprintf("%s go to %s%s", subject, name(step.To), after)
	case step.From == trace.BeginCalls:
		return subject + " end without calling anything"
	case step.From == trace.BeginLines:
		return subject + " end without logging anything"
	}
	return subject + " end" + after
}
