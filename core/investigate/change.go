package investigate

import (
	"math"
	"net/http"
	"strconv"
	"strings"
	"time"

	"github.com/searchops-dev/searchops/core/detect"
	"github.com/searchops-dev/searchops/core/logs"
)

// change is one signal that moved. Those that belong together are folded into a lead.
type change struct {
	kind Kind
	// selection picks the events that changed.
	selection
	// series is what was scanned, and Change what the scan found in it.
	series detect.Series
	detect.Change
	// margin is how far the evidence lies above what the change needed to be told.
	margin float64
	// minor is set for a change that is no lead by itself, but may be part of one.
	minor bool
	// weak is set for a problem that stands out only by being new, and not by its count.
	weak bool
	// chronic is set for one that may well have been there all along.
	chronic bool
	// located is set when the order or the spans of requests place the change in this
	// very service, so that none of the services that it calls is a better place to look.
	located bool
	// sampled is set when the counts come from a part of the events.
	sampled bool
	// lookedCloser is set once the provider was asked for its first events.
	lookedCloser bool

	// since is the first event of the change, and until its last, or the end of the window if it is not Over.
	since, until time.Time
	// observed and usual are as in a Lead.
	observed, usual float64
	unit            Unit
	// title is left empty for one to be written from the selection and its lines.
	title string
	// subject names the events, once a title has been written.
	subject string
	// lines are known events of the change, in time order; for a quiet one, the last before it.
	lines []*logs.Line
	// requests holds the trace ids of the requests that it is known to have hit.
	requests map[string]bool
	// timings, for a slow change, are all durations of its kind in milliseconds, for the chart.
	timings []detect.Timing
	// companion, for a quiet change, is a line that it kept step with.
	companion *part
	// slowShare is the part of those in its stretch that were slow.
	slowShare float64
	// reach, for a change in requests, is the share that it hit of those that came its way.
	reach float64
	// arrivalRate, for a problem never seen before, is how many such turn up by chance
	// each second, and ownArrivalRate how many do in its service.
	arrivalRate, ownArrivalRate float64
	// shared holds what is known of the change without reading its events, such as its instance.
	shared []SharedField
}

// selection picks events of one service. What is left empty does not narrow it.
type selection struct {
	service, instance, route string
	pattern                  *logs.Pattern
	// level is exact with a pattern, and otherwise the mildest wanted.
	level  logs.Level
	status int
	// slowerThan is the least duration.
	slowerThan time.Duration
}

func (s *selection) holds(line *logs.Line) bool {
	return (s.pattern == nil && line.Level.Rank() >= s.level.Rank() || line.Pattern == s.pattern && line.Level == s.level) &&
		line.Service == s.service && (s.instance == "" || line.Instance == s.instance) && (s.route == "" || line.Route == s.route) &&
		(s.status == 0 || line.Status == s.status) && (s.slowerThan == 0 || line.Duration >= s.slowerThan)
}

// condition is a role with the value that it must have, or at least have.
type condition struct {
	field   string
	value   string
	atLeast bool
}

// conditions lists what narrows the selection beyond its service, level and pattern.
func (s *selection) conditions() (conditions []condition) {
	if s.instance != "" {
		conditions = append(conditions, condition{field: logs.RoleInstance.Explicit(), value: s.instance})
	}
	if s.route != "" {
		conditions = append(conditions, condition{field: logs.RoleRoute.Explicit(), value: s.route})
	}
	if s.status != 0 {
		conditions = append(conditions, condition{field: logs.RoleStatus.Explicit(), value: strconv.Itoa(s.status)})
	}
	if s.slowerThan > 0 {
		conditions = append(conditions, condition{string(logs.RoleDuration), strconv.FormatFloat(millis(s.slowerThan), 'f', -1, 64), true})
	}
	return conditions
}

// filter may also match events of other services, if the selection is of those that name none.
func (s *selection) filter() logs.Filter {
	var filters []logs.Filter
	if s.service != "" {
		filters = append(filters, logs.Equals{Field: string(logs.RoleService), Value: s.service})
	}
	if s.level != "" && s.pattern == nil {
		filters = append(filters, logs.MinLevel{Level: s.level})
	} else if s.level != "" {
		filters = append(filters, logs.Equals{Field: string(logs.RoleLevel), Value: string(s.level)})
	}
	for _, c := range s.conditions() {
		if c.atLeast {
			filters = append(filters, logs.Compare{Field: c.field, Op: logs.AtLeast, Value: c.value})
		} else {
			filters = append(filters, logs.Equals{Field: c.field, Value: c.value})
		}
	}
	if s.pattern != nil {
		filters = append(filters, logs.Matches{Template: s.pattern.Template})
	}
	return logs.And(filters...)
}

// step lists the selection's events within a range.
func (s *selection) step(title string, within logs.Range) Step {
	step := Step{Title: title, Kind: StepLogs, Range: within, Service: s.service, Level: s.level, OldestFirst: true}
	if s.pattern != nil {
		step.Template = s.pattern.Template.String()
	}
	for _, c := range s.conditions() {
		operator := "="
		if c.atLeast {
			operator = ">="
		}
		step.Where = append(step.Where, c.field+operator+c.value)
	}
	return step
}

func (c *change) cells() cells { return cells{c.From, c.To} }

func wayOf(kind Kind) detect.Direction { return detect.Direction(kind != KindQuiet) }

// isNew reports whether the events of a rise had never occurred before it.
func (c *change) isNew() bool { return c.kind != KindQuiet && c.Before == 0 }

// weight says how much a change deserves to be looked at first. Evidence counts only by its
// logarithm: a thousand errors say little more than a hundred, and are often the echo of three.
func (c *change) weight() float64 {
	if c.minor {
		return c.gravity() / 4
	}
	return c.gravity() * (2 + math.Log1p(max(0, c.margin)))
}

// gravity is how bad a kind of change is for users, on a scale where a new warning is 1.
func (c *change) gravity() float64 {
	switch {
	case c.isRefusal() && c.isAccessLine():
		return 1
	case c.kind == KindRestart, c.kind == KindError && c.level == logs.Fatal:
		return 5
	case c.kind == KindError && c.level != logs.Warn:
		return 4
	case c.kind == KindSlow && c.located:
		// A second more for every request is nearly as bad as an error, and a tenth of it is not.
		return 2 + 1.5*c.reach*min(1, math.Log10(max(1, (c.observed-c.usual)/100)))
	case c.kind == KindSlow, c.kind == KindDetour:
		return 2
	case c.kind == KindQuiet && !c.stopped():
		return 0.75
	}
	return 1
}

func millis(d time.Duration) float64 { return float64(d) / float64(time.Millisecond) }

func isProblem(level logs.Level) bool { return level.Rank() >= logs.Warn.Rank() }

func isError(level logs.Level) bool { return level.Rank() >= logs.Error.Rank() }

// isTrouble reports whether a change can make its callers fail, wait or refuse requests.
func (c *change) isTrouble() bool {
	return c.kind == KindError || c.kind == KindSlow || c.kind == KindRestart || c.kind == KindDetour || c.isRefusal() || c.logsSlowWork()
}

// logsSlowWork reports whether a change is in lines that are written only when something took long, as in a slow query log.
func (c *change) logsSlowWork() bool {
	return c.kind == KindSurge && c.pattern != nil && len(c.lines) > 0 && c.lines[0].Route == "" && c.lines[len(c.lines)/2].Duration >= noticeable && c.Expected*silentFactor <= c.Count
}

// isRefusal reports whether a change is mostly in requests that were answered with a 4xx status.
func (c *change) isRefusal() bool {
	status := c.usualStatus()
	return c.kind != KindQuiet && c.kind != KindSlow && status >= http.StatusBadRequest && status < http.StatusInternalServerError
}

// usualStatus is the status of most of a change's lines; 0 if there is none such.
func (c *change) usualStatus() int {
	const enough = 16
	lines, counts := spread(c.lines, enough), map[int]int{}
	for _, line := range lines {
		if counts[line.Status]++; float64(counts[line.Status]) >= mostRequests*float64(len(lines)) {
			return line.Status
		}
	}
	return c.status
}

// isAccessLine reports whether a change's lines only say that a request was answered, and not why.
func (c *change) isAccessLine() bool {
	if c.kind == KindSlow || c.pattern == nil || len(c.lines) == 0 {
		return c.status != 0 || c.kind == KindSurge && c.route != ""
	}
	return c.lines[0].Status != 0 && c.lines[0].Route != "" && !strings.Contains(c.pattern.Template.String(), ": ")
}

func (c *change) hasStack() bool {
	return c.pattern != nil && strings.Contains(c.pattern.Template.String(), "⏎")
}

// tells is how well a change would head its lead, beside others of the same service.
func (c *change) tells() float64 {
	weight := c.weight()
	switch {
	case c.kind == KindRestart && !c.minor:
		return 4 * weight
	case c.isRefusal() && c.route == "" && (c.kind == KindError || c.status != 0):
		return 3 * weight
	case c.kind == KindError && (c.isAccessLine() || c.pattern == nil):
		return weight / 4
	case c.kind == KindError && c.hasStack(), c.located, c.kind == KindSlow && c.route == "" && c.pattern == nil:
		return 1.5 * weight
	}
	return weight
}
