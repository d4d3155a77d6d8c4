package investigate

import (
	"cmp"
	"context"
	"maps"
	"slices"
	"strings"
	"unicode"

	"github.com/searchops-dev/searchops/core/detect"
	"github.com/searchops-dev/searchops/core/logs"
	"github.com/searchops-dev/searchops/core/redact"
)

// sharedFields finds the values that set some events apart from their service's
// other events, the most telling first and one for each field.
func sharedFields(inside, outside detect.Group, template string) []SharedField {
	shared := []SharedField{}
	for _, d := range detect.Contrast(inside, outside) {
		// A field that only these events have belongs to their statement, and tells nothing.
		if d.Share >= mostRequests && d.Share-d.OtherShare >= leastShareGap && len(outside.Values[d.Field]) > 0 && Telling(d.Field, d.Value) && !restates(template, d.Value) {
			shared = withShared(shared, SharedField{Field: d.Field, Value: d.Value, Share: roundShare(d.Share), BackgroundShare: roundShare(d.OtherShare)})
		}
	}
	return shared
}

// withShared adds a value unless it is there under another name, as a host and its pod are one finding.
func withShared(shared []SharedField, more ...SharedField) []SharedField {
	for _, s := range more {
		if !slices.ContainsFunc(shared, func(known SharedField) bool { return known.Value == s.Value || known.Field == s.Field }) {
			shared = append(shared, s)
		}
	}
	return shared
}

// sharedBy finds what an incident's events have in common. Services log different
// fields, so after the head's own it looks at the lines of the hit requests elsewhere.
func (r *run) sharedBy(ctx context.Context, in *incident) []SharedField {
	shared := withShared([]SharedField{}, in.head.shared...)
	take := func(c *change, inside, outside []*logs.Line, template string) {
		if len(inside) < 2 || len(shared) >= maxLeadFields {
			return
		}
		compared := func(lines []*logs.Line) detect.Group { return groupOf(r.read(ctx, spread(lines, maxEventsCompared))) }
		for _, s := range sharedFields(compared(inside), compared(outside), template) {
			// A proxy's name for the instance says nothing that the instance does not.
			again := c == nil && strings.Contains(s.Value, ":") && slices.ContainsFunc(shared, func(known SharedField) bool {
				return len(in.head.lines) > 0 && known.Value == in.head.lines[0].Instance
			})
			if !describesRequest(s.Field) && !again {
				if shared = withShared(shared, s); len(shared) == 1 && shared[0] == s {
					in.sharedIn = cmp.Or(in.sharedIn, c)
				}
			}
		}
	}
	if c := in.head; c.kind != KindQuiet && c.kind != KindRestart {
		template := ""
		if c.pattern != nil {
			template = c.pattern.Template.String()
		}
		take(c, c.lines, r.analysis.peersOf(c), template)
	}
	if c := in.carrier(); c != nil && in.head.kind != KindRestart {
		hit, spared := r.analysis.linesOfRequests(c)
		services := slices.SortedFunc(maps.Keys(hit), func(x, y string) int {
			return cmp.Or(trueFirst(x == c.service, y == c.service), len(hit[y])-len(hit[x]), cmp.Compare(x, y))
		})
		for _, service := range first(services, maxLeadFields) {
			if float64(len(hit[service])) >= mostRequests*float64(len(hit[services[0]])) && (c != in.head || service != c.service || len(c.lines) == 0) {
				take(nil, hit[service], spared[service], "")
			}
		}
	}
	return first(shared, maxLeadFields)
}

// carrier is the member that names an incident's requests: the head, or else the trouble with most.
func (in *incident) carrier() (carrier *change) {
	if len(in.head.requests) > 0 {
		return in.head
	}
	for _, c := range in.members {
		if c.isTrouble() && !c.minor && len(c.requests) > 0 && (carrier == nil || len(c.requests) > len(carrier.requests)) {
			carrier = c
		}
	}
	return carrier
}

// comparedWith lists the times that a change's events are compared with, the best first.
// A flood brings ordinary lines of its own, so it is compared with the time before.
func (c *change) comparedWith() []logs.Range {
	if c.kind == KindSurge || c.isRefusal() {
		return []logs.Range{{To: c.since}, {To: c.until}}
	}
	return []logs.Range{{From: c.since, To: c.until}, {To: c.until}}
}

// peersOf lists the lines of the other requests in a change's service. For a slow route, those are its fast requests.
func (a *analysis) peersOf(c *change) (lines []*logs.Line) {
	for _, within := range c.comparedWith() {
		lines = slices.DeleteFunc(slices.Clone(during(a.lines[c.service], within)), func(line *logs.Line) bool {
			unlike := c.kind == KindSlow && (line.Duration == logs.NoDuration || c.route != "" && line.Route != c.route)
			return unlike || c.requests[line.TraceID] || c.kind != KindSurge && c.holds(line)
		})
		if len(lines) >= fewestAsLoad {
			break
		}
	}
	return lines
}

// hits reports whether a whole request is one of a change's.
func (c *change) hits(request *logs.Request) bool {
	if c.requests[request.TraceID] || c.located || c.kind == KindQuiet {
		return c.requests[request.TraceID]
	}
	for i := range request.Lines {
		if line := &request.Lines[i]; c.holds(line) && (logs.Range{From: c.since, To: c.until}).Contains(instant(line.Time)) {
			return true
		}
	}
	return false
}

// linesOfRequests gives, by service, the last line of each request that a change hit,
// and of those that passed through its service and were spared.
func (a *analysis) linesOfRequests(c *change) (hit, spared map[string][]*logs.Line) {
	for _, within := range c.comparedWith() {
		hit, spared = map[string][]*logs.Line{}, map[string][]*logs.Line{}
		for i := range a.sample.Requests {
			request, into := &a.sample.Requests[i], hit
			if !c.hits(request) {
				if at, _, passes := visit(request, c.service); !passes || !within.Contains(instant(at)) {
					continue
				}
				into = spared
			}
			var seen []string
			for at := len(request.Lines) - 1; at >= 0; at-- {
				if line := &request.Lines[at]; !slices.Contains(seen, line.Service) {
					seen, into[line.Service] = append(seen, line.Service), append(into[line.Service], line)
				}
			}
		}
		if len(spared[c.service]) >= fewestAsLoad {
			break
		}
	}
	return hit, spared
}

// groupOf counts the values of some events' fields, and their instance and version where no field holds those.
func groupOf(events []logs.Event) detect.Group {
	group := detect.Group{Events: int64(len(events)), Values: map[string]map[string]int64{}}
	add := func(field, value string) {
		if group.Values[field] == nil {
			group.Values[field] = map[string]int64{}
		}
		group.Values[field][value]++
	}
	for i := range events {
		roles := map[logs.Role]string{logs.RoleInstance: events[i].Instance, logs.RoleVersion: events[i].Version}
		for field, value := range events[i].Fields {
			add(field, value.Text)
			maps.DeleteFunc(roles, func(role logs.Role, played string) bool { return played == value.Text || string(role) == field })
		}
		for role, value := range roles {
			add(string(role), value)
		}
	}
	return group
}

// describesRequest reports whether a field holds a request's method, route or status, which a lead tells otherwise, or describes its answer.
func describesRequest(field string) bool {
	return slices.ContainsFunc(wordsOf(field), func(word string) bool {
		return slices.Contains([]string{"method", "route", "path", "uri", "url", "status", "bytes", "size", "length", "duration", "file", "pid", "res", "resp", "response", "content", "accept"}, word)
	})
}

// roundShare keeps three decimals, and never rounds a part to none or to all.
func roundShare(share float64) float64 {
	if share == 0 || share == 1 {
		return share
	}
	return min(max(roundTo(share, 3), 0.001), 0.999)
}

// restating holds the words of fields that follow from the logging statement
// itself or from the failure, so that any pattern's events would share them.
var restating = []string{
	"level", "levelname", "levelno", "loglevel", "severity", "priority", "stream", "iostream",
	"logger", "caller", "thread", "category", "class", "func", "funcname", "function", "line", "lineno", "module", "origin", "code",
	"filename", "pathname", "sourcecontext", "template", "msg", "message", "original",
	"err", "error", "exception", "exc", "stack", "stacktrace", "outcome", "time", "timestamp", "pid", "bytes", "etag",
}

// identifying holds the words that make a field the id of one request or event.
var identifying = []string{"trace", "span", "parent", "request", "req", "correlation", "transaction", "session", "event", "message"}

// restates reports whether a template already says a value.
func restates(template, value string) bool {
	return len(value) > 3 && strings.Contains(template, value) || slices.Contains(wordsOf(template), value)
}

// Telling reports whether a value that some events share is worth showing and safe to show.
func Telling(field, value string) bool {
	if value == "" || len(value) > maxValueChars || redact.SecretKey(field) || strings.Contains(value, redact.Mask) || redact.Field(field, value) != value {
		return false
	}
	words := wordsOf(field)
	if len(words) == 0 {
		return true
	}
	last := words[len(words)-1]
	if stem, isID := strings.CutSuffix(last, "id"); isID {
		if stem == "" && len(words) > 1 {
			stem = words[len(words)-2]
		}
		if stem == "" || slices.Contains(identifying, stem) {
			return false
		}
	}
	return !slices.ContainsFunc(words, func(word string) bool {
		// Code says where a line was logged in code.function, but not in country_code.
		return slices.Contains(restating, word) && (word != "code" || word != last)
	})
}

// wordsOf splits a field's path at punctuation and at camel case, in lower case.
func wordsOf(field string) []string {
	var spaced strings.Builder
	var previous rune
	for _, r := range field {
		if unicode.IsUpper(r) && unicode.IsLower(previous) {
			spaced.WriteByte(' ')
		}
		spaced.WriteRune(unicode.ToLower(r))
		previous = r
	}
	return strings.FieldsFunc(spaced.String(), func(r rune) bool { return !unicode.IsLetter(r) && !unicode.IsDigit(r) })
}
