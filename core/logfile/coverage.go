package logfile

import (
	"context"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/searchops-dev/searchops/core/count"
	"github.com/searchops-dev/searchops/core/fault"
	"github.com/searchops-dev/searchops/core/logfile/input"
	"github.com/searchops-dev/searchops/core/logs"
	"github.com/searchops-dev/searchops/core/parse"
)

// What a binding names when its role is not played by a field.
const (
	fromText     = "(text)"
	fromFileName = "(file name)"
)

const onlySpans = "only_spans"

// coverage describes a snapshot after a pass. more names the fields that the
// request reads besides those of its filter.
func (s *snapshot) coverage(ctx context.Context, query logs.Query, more ...string) logs.Coverage {
	c := logs.Coverage{Fields: s.bindings(), Warnings: listingWarnings(s.listing)}
	c.Partial = len(c.Warnings) > 0
	warn := func(partial bool, code, format string, args ...any) {
		c.Partial, c.Warnings = c.Partial || partial, append(c.Warnings, fault.Warn(code, format, args...))
	}
	s.warnOfInputs(warn)
	fields := append(count.FieldsOf(query.Filter), more...)
	s.warnOfLines(warn, !query.Range.Open(), slices.Contains(fields, string(logs.RoleLevel)))
	s.warnOfTimes(warn)
	fields = slices.AppendSeq(fields, maps.Values(s.options.Profile))
	slices.Sort(fields)
	for _, field := range slices.Compact(fields) {
		if problem := s.missing(field, c.Fields); problem != "" && !s.findsRole(ctx, field) {
			warn(false, string(fault.FieldNotFound), "%s", problem)
		}
	}
	return c
}

type warner func(partial bool, code, format string, args ...any)

func (s *snapshot) bindings() logs.Bindings {
	m := s.memory
	m.mu.Lock()
	defer m.mu.Unlock()
	var roleFields []string
	for _, paths := range m.roleFields {
		roleFields = slices.AppendSeq(roleFields, maps.Keys(paths))
	}
	bindings := parse.Bind(s.options.Profile, roleFields, func(role logs.Role, field string) bool { return m.roleFields[role][field] })
	for role, binding := range bindings {
		switch {
		case binding.Origin != logs.ByConvention:
		case len(m.roleFields[role]) > 0:
			bindings[role] = logs.Binding{Name: slices.Min(slices.Collect(maps.Keys(m.roleFields[role]))), Origin: logs.Detected}
		case m.inText[role], role == logs.RoleMessage:
			bindings[role] = logs.Binding{Name: fromText, Origin: logs.Detected}
		case role == logs.RoleService:
			bindings[role] = logs.Binding{Name: fromFileName, Origin: logs.Detected}
		}
	}
	return bindings
}

// missing says so if no event has the field, and names those like it.
func (s *snapshot) missing(field string, bindings logs.Bindings) string {
	if binding, isRole := bindings[logs.Role(field)]; isRole && !slices.Contains(slices.Collect(maps.Values(s.options.Profile)), field) {
		if binding.Origin == logs.ByConvention && logs.Role(field) != logs.RoleLevel { // no_level says that better
			return fmt.Sprintf("No event has a field that is known as a %s; name it in a profile.", field)
		}
		return ""
	}
	s.memory.mu.Lock()
	defer s.memory.mu.Unlock()
	if field == "" || s.memory.paths[field] || s.memory.overflowed {
		return ""
	}
	paths := slices.Sorted(maps.Keys(s.memory.paths))
	wanted := strings.ToLower(field)
	similar := slices.DeleteFunc(slices.Clone(paths), func(path string) bool {
		path = strings.ToLower(path)
		return !strings.Contains(path, wanted) && !strings.Contains(wanted, path)
	})
	switch {
	case len(similar) > 0:
		return fmt.Sprintf("No event has the field %q. Similar fields: %s.", field, named(similar))
	case len(paths) > 0:
		return fmt.Sprintf("No event has the field %q. The fields are %s.", field, named(paths))
	default:
		return fmt.Sprintf("No event has the field %q: these lines have no fields.", field)
	}
}

// findsRole reports whether a field is one of the roles that are read only on demand, and some event has it.
func (s *snapshot) findsRole(ctx context.Context, field string) bool {
	_, isRole := logs.OptionalRole(field)
	return isRole && s.engine().Any(ctx, logs.Exists{Field: field})
}

func named(items []string) string {
	if len(items) > maxNamed {
		return fmt.Sprintf("%s and %d more", strings.Join(items[:maxNamed], ", "), len(items)-maxNamed)
	}
	return strings.Join(items, ", ")
}

func counted(n int64, one, many string) string {
	if n == 1 {
		return "1 " + one
	}
	return fmt.Sprintf("%d %s", n, many)
}

func listingWarnings(listing input.Listing) []fault.Warning {
	warnings := []fault.Warning{}
	if listing.Missing != nil {
		warnings = append(warnings, fault.Warn(string(fault.FileNotFound), "A path was left out: %v.", listing.Missing))
	}
	var skipped []string
	for _, skip := range listing.Skipped {
		skipped = append(skipped, fmt.Sprintf("%s (%s)", skip.Name, skip.Reason))
	}
	if len(skipped) > 0 {
		warnings = append(warnings, fault.Warn("skipped_files", "%s skipped: %s.", counted(int64(len(skipped)), "file was", "files were"), named(skipped)))
	}
	return warnings
}

func (s *snapshot) warnOfInputs(warn warner) {
	var damaged []string
	var events, spans int64
	for _, pt := range s.parts {
		if err := pt.Damage(); pt.linesBefore == nil {
			continue
		} else if err != nil && len(pt.chunks) == 0 {
			damaged = append(damaged, fmt.Sprintf("%s, not at all (%v)", pt.Name, err))
		} else if err != nil {
			damaged = append(damaged, fmt.Sprintf("%s, up to line %d (%v)", pt.Name, pt.lines(), err))
		}
		if pt.Dropped > 0 {
			warn(true, "input_dropped", "Only the newest %d MiB of %s are kept, so its first %s dropped. Save it to a file to read it all.",
				s.inputs.KeepBytes>>20, pt.Name, counted(int64(pt.DroppedLines), "line was", "lines were"))
		}
		if pt.Open && pt.Dropped > 0 {
			warn(true, "input_open", "%s is still open; this covers it up to line %d. Refresh for more.", pt.Name, pt.lines())
		} else if pt.Open {
			warn(true, "input_open", "%s is still open; this covers its first %s. Refresh for more.", pt.Name, counted(int64(pt.lines()), "line", "lines"))
		}
		for _, c := range pt.chunks {
			events, spans = events+c.Count, spans+c.spans.Count
		}
	}
	if len(damaged) > 0 {
		warn(true, "truncated_input", "%s read only in part: %s.", counted(int64(len(damaged)), "file was", "files were"), named(damaged))
	}
	for _, w := range s.spanWarnings() {
		warn(true, w.Code, "%s", w.Message)
	}
	if events == 0 && (spans > 0 || slices.ContainsFunc(s.parts, (*part).opensWithSpans)) {
		warn(false, onlySpans, "The input holds spans and no log events; investigate, services and context read spans.")
	} else if events == 0 {
		warn(false, "empty_input", "The input holds no events.")
	}
}

// spanWarnings names the span files that could not be decoded whole.
func (s *snapshot) spanWarnings() []fault.Warning {
	var faults []string
	for _, pt := range s.parts {
		var broken int64
		for _, c := range pt.chunks {
			if broken += c.brokenSpans; c.damage != nil {
				faults = append(faults, fmt.Sprintf("%s (%v)", pt.Name, c.damage))
			}
		}
		if broken > 0 {
			faults = append(faults, fmt.Sprintf("%s (%s broken or without a trace id, a span id or a start time)", pt.Name, counted(broken, "record is", "records are")))
		}
	}
	if len(faults) == 0 {
		return nil
	}
	return []fault.Warning{fault.Warn("unreadable_spans", "Some spans could not be read: %s.", named(faults))}
}

// allDamaged is the error for inputs of which not a byte could be unpacked.
func (s *snapshot) allDamaged() error {
	for i, pt := range s.parts {
		if pt.format != nil || pt.Damage() == nil && i < len(s.listing.Views) {
			return nil
		}
	}
	if len(s.parts) == 0 {
		return nil
	}
	return cannotRead(s.parts[0].Name, s.parts[0].Damage().Error())
}

// noted counts one kind of event, and places the first in each file.
func (s *snapshot) noted(pick func(*parse.Notes) parse.Note) (n int64, places string) {
	var firsts []string
	for _, pt := range s.parts {
		before := n
		for i, c := range pt.chunks {
			note := pick(&c.notes)
			if note.Count > 0 && n == before {
				firsts = append(firsts, position(pt.Name, pt.linesBefore[i]+note.Line))
			}
			n += note.Count
		}
	}
	return n, named(firsts)
}

func (s *snapshot) warnOfLines(warn warner, byTime, byLevel bool) {
	if n, at := s.noted(func(n *parse.Notes) parse.Note { return n.Broken }); n > 0 {
		warn(true, "unreadable_lines", "%s broken JSON and kept as text with no level, first at %s.", counted(n, "line is", "lines are"), at)
	}
	if n, at := s.noted(func(n *parse.Notes) parse.Note { return n.Cut }); n > 0 {
		warn(true, "lines_cut", "%s cut at the limit of %d MiB, first at %s.", counted(n, "line was", "lines were"), parse.MaxLine>>20, at)
	}
	if n, at := s.noted(func(n *parse.Notes) parse.Note { return n.Inferred }); n > 0 {
		warn(false, "level_from_text", "%s no level field, so the level was taken from the text, first at %s.", counted(n, "event has", "events have"), at)
	}
	if n, at := s.noted(func(n *parse.Notes) parse.Note { return n.NoLevel }); n > 0 && byLevel {
		warn(false, "no_level", "%s no level and cannot match a level filter, first at %s.", counted(n, "event shows", "events show"), at)
	}
	if n, at := s.noted(func(n *parse.Notes) parse.Note { return n.Borrowed }); n > 0 {
		warn(false, "time_from_neighbour", "%s no readable time and took that of the event before, first at %s.", counted(n, "record has", "records have"), at)
	}
	if n, at := s.noted(func(n *parse.Notes) parse.Note { return n.Unsettled }); n > 0 {
		warn(false, "unsettled_levels", "%s a number for a level on a scale that the file does not show, and so no level, first at %s. Define the scale in a format.", counted(n, "event has", "events have"), at)
	}
	timeless := s.timelessFiles()
	if n, at := s.noted(func(n *parse.Notes) parse.Note { return n.NoTime }); n > 0 && byTime {
		warn(len(timeless) > 0, "no_time", "%s no time and cannot lie in a time range, first at %s.", counted(n, "event has", "events have"), at)
	} else if len(timeless) > 0 {
		warn(false, "no_time", "%s", noTimes(timeless).Message)
	}
}

func noTimes(files []string) fault.Warning {
	return fault.Warn("no_time", "No time could be read in %s, so those events are in no time range, histogram or trend. If they have times, name the field in a profile or define a format.", named(files))
}

func (s *snapshot) timelessFiles() (names []string) {
	for _, pt := range s.parts {
		if slices.ContainsFunc(pt.chunks, func(c *chunk) bool { return c.Count > 0 }) && !slices.ContainsFunc(pt.chunks, func(c *chunk) bool { return c.Last != logs.NoTime }) {
			names = append(names, pt.Name)
		}
	}
	return names
}

func (s *snapshot) warnOfTimes(warn warner) {
	for _, kind := range []struct {
		assumed      parse.Assumption
		code, format string
	}{
		{parse.AssumedYear, "assumed_year", "The times in %s have no year; it was taken from when the file was last written."},
		{parse.AssumedDate, "assumed_date", "The times in %s have no date; it was taken from when the file was last written."},
		{parse.AssumedSharedZone, "ambiguous_zone", "The times in %s name CST, IST or AST, which several zones share, and were read as local time; --timezone says which is meant."},
		{parse.AssumedOrder, "ambiguous_dates", "Dates in %s such as 03/04/2026 were read in the order that the other dates and the age of the file suggest; --date-order sets it."},
	} {
		var names []string
		for _, pt := range s.parts {
			if slices.ContainsFunc(pt.chunks, func(c *chunk) bool { return c.notes.Assumed&kind.assumed != 0 }) {
				names = append(names, pt.Name)
			}
		}
		if len(names) > 0 {
			warn(false, kind.code, kind.format, named(names))
		}
	}
}
