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
	return first(shared, maxSharedFields)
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

// sharedBy finds what an incident's events have in common. Services log different fields,
// so it asks the head and then the chief changes elsewhere.
func (r *run) sharedBy(ctx context.Context, in *incident) []SharedField {
	shared, asked := withShared([]SharedField{}, in.head.shared...), map[string]int{}
	for _, c := range slices.Concat([]*change{in.head}, slices.DeleteFunc(slices.Clone(in.members), func(c *change) bool { return c == in.head })) {
		if c.minor || c.kind == KindQuiet || c.kind == KindRestart || len(c.lines) < 2 || asked[c.service] >= 2 || len(asked) > maxSharedFields {
			continue
		}
		asked[c.service]++
		for _, s := range r.sharedIn(ctx, c) {
			// Another change's route or status says nothing of the incident as a whole.
			if !describesRequest(s.Field) && (c == in.head || r.analysis.holdsThroughout(in, c)) {
				if shared = withShared(shared, s); len(shared) == 1 && shared[0] == s {
					in.sharedIn = cmp.Or(in.sharedIn, c)
				}
			}
		}
	}
	return first(shared, maxLeadFields)
}

// holdsThroughout reports whether a change is as wide as the head, so that what its events share is true of the lead.
func (a *analysis) holdsThroughout(in *incident, c *change) bool {
	if len(in.head.requests) > 0 && len(c.requests) > 0 {
		return covered(in.head.requests, c.requests) >= sharedRequests
	}
	return a.eventsOf(c)*detect.Factor*detect.Factor >= a.eventsOf(in.head)
}

// sharedIn compares a change's events with those of the other requests in its service: of the
// same time if there are enough, and else of the time before. For a slow route, those are its fast requests.
func (r *run) sharedIn(ctx context.Context, c *change) []SharedField {
	a := r.analysis
	peers := func(within logs.Range) (lines []*logs.Line) {
		for _, line := range during(a.lines[c.service], within) {
			alike := c.kind != KindSlow || line.Duration != logs.NoDuration && line.Route == c.lines[0].Route
			if alike && !c.holds(line) && !c.requests[line.TraceID] {
				lines = append(lines, line)
			}
		}
		return lines
	}
	others := peers(logs.Range{From: c.since, To: c.until})
	if len(others) < fewestAsLoad {
		others = peers(logs.Range{To: c.until})
	}
	template := ""
	if c.pattern != nil {
		template = c.pattern.Template.String()
	}
	return sharedFields(groupOf(r.read(ctx, spread(c.lines, maxEventsCompared))), groupOf(r.read(ctx, spread(others, maxEventsCompared))), template)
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

// describesRequest reports whether a field holds a request's method, route, status or size, which a lead tells otherwise.
func describesRequest(field string) bool {
	return slices.ContainsFunc(wordsOf(field), func(word string) bool {
		return slices.Contains([]string{"method", "route", "path", "uri", "url", "status", "bytes", "size", "length", "duration", "file", "pid"}, word)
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
	"err", "error", "exception", "exc", "stack", "stacktrace", "outcome", "time", "timestamp",
}

// identifying holds the words that make a field the id of one request or event.
var identifying = []string{"trace", "span", "parent", "request", "req", "correlation", "transaction", "session", "event", "message"}

// restates reports whether a template already says a value.
func restates(template, value string) bool {
	return len(value) > 3 && strings.Contains(template, value) || slices.Contains(wordsOf(template), value)
}

// Telling reports whether a value that some events share is worth showing and safe to show.
func Telling(field, value string) bool {
	if value == "" || len(value) > maxValueChars || redact.SecretKey(field) || redact.Text(value) != value {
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
