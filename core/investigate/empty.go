package investigate

import (
	"cmp"
	"context"
	"slices"
	"strings"
	"time"

	"github.com/searchops-dev/searchops/core/doc"
	"github.com/searchops-dev/searchops/core/fault"
	"github.com/searchops-dev/searchops/core/logs"
	"github.com/searchops-dev/searchops/core/redact"
)

// ExplainEmpty says why a query, narrowed to a level and worse, found nothing,
// unless the answer is simply that no event is like that. The query holds no
// condition on the level, and coverage is that of the empty answer.
func ExplainEmpty(ctx context.Context, provider logs.Provider, query logs.Query, level logs.Level, coverage logs.Coverage) []fault.Warning {
	e := emptiness{provider: provider, query: query, fields: coverage.Fields}
	warnings, err := e.explain(ctx, level)
	if err != nil {
		return []fault.Warning{fault.Warn("empty_unexplained", "Nothing matched, and whether the window holds any data is unknown: %s", fault.From(err).Message)}
	}
	// It is said whether or not a secret has the text, or it would confirm a guess.
	if len(warnings) == 0 && slices.ContainsFunc(logs.Leaves(query.Filter), mayMissSecret) {
		warnings = append(warnings, fault.Warn("secrets_not_searched", "Text that is shown as [redacted] was not searched; only a long random token, given in full, is found there."))
	}
	return unlessKnown(coverage, warnings...)
}

// mayMissSecret reports a condition that some event may meet only by a secret, which does not count.
func mayMissSecret(condition logs.Filter) bool {
	switch c := condition.(type) {
	case logs.Text, logs.Contains, logs.Wildcard:
		return true
	case logs.Compare:
		return redact.MayBeSecretKey(c.Field)
	case logs.Matches:
		return redact.Text(c.Template.String()) != c.Template.String()
	case logs.Equals:
		_, isPair := redact.PairOf(c.Field)
		return isPair || redact.Field(c.Field, c.Value) != c.Value
	}
	return false
}

// unlessKnown leaves out the warnings of a kind that the provider has given itself.
func unlessKnown(coverage logs.Coverage, warnings ...fault.Warning) []fault.Warning {
	return slices.DeleteFunc(warnings, func(w fault.Warning) bool {
		return slices.ContainsFunc(coverage.Warnings, func(known fault.Warning) bool { return known.Code == w.Code })
	})
}

type emptiness struct {
	provider logs.Provider
	query    logs.Query
	fields   logs.Bindings
}

func (e *emptiness) explain(ctx context.Context, level logs.Level) ([]fault.Warning, error) {
	if level != "" {
		if levelled, err := oneEvent(ctx, e.provider, e.query.With(logs.MinLevel{Level: logs.Trace}), oldest); err != nil || levelled != nil {
			return nil, err
		}
		event, err := oneEvent(ctx, e.provider, e.query, oldest)
		if err != nil {
			return nil, err
		}
		if event != nil {
			return []fault.Warning{fault.Warn("no_level_field",
				"There are events, but none states a level in %q, so none can be %s or worse. Use --level all, or name the field as level_field in a profile.",
				e.fields[logs.RoleLevel].Name, level)}, nil
		}
	}
	if e.query.Filter != nil {
		event, err := oneEvent(ctx, e.provider, e.unfiltered(e.query.Range), oldest)
		if err != nil {
			return nil, err
		}
		if event != nil {
			return e.unknownNames(ctx)
		}
	}
	warning, err := e.nearestData(ctx)
	return []fault.Warning{warning}, err
}

func (e *emptiness) unfiltered(r logs.Range) logs.Query {
	return logs.Query{Index: e.query.Index, Range: r}
}

// unknownNames finds the services and fields of the filter that the data lacks.
func (e *emptiness) unknownNames(ctx context.Context) (warnings []fault.Warning, err error) {
	conditions, _ := logs.And(e.query.Filter).(logs.All)
	for _, condition := range conditions {
		var found []fault.Warning
		switch c := condition.(type) {
		case logs.Equals:
			if c.Field == string(logs.RoleService) {
				found, err = e.unknownService(ctx, c, c.Value)
			} else {
				found = e.unknownField(ctx, c.Field)
			}
		case logs.Any:
			if names := servicesIn(c); names != nil {
				found, err = e.unknownService(ctx, c, names...)
			}
		case logs.Compare:
			found = e.unknownField(ctx, c.Field)
		}
		if err != nil {
			return nil, err
		}
		warnings = append(warnings, found...)
	}
	return warnings, nil
}

// servicesIn gives the names in a choice of services, and nil for any other choice.
func servicesIn(choice logs.Any) (names []string) {
	for _, filter := range choice {
		service, ok := filter.(logs.Equals)
		if !ok || service.Field != string(logs.RoleService) {
			return nil
		}
		names = append(names, service.Value)
	}
	return names
}

func (e *emptiness) unknownService(ctx context.Context, service logs.Filter, asked ...string) ([]fault.Warning, error) {
	window := e.unfiltered(e.query.Range)
	if event, err := oneEvent(ctx, e.provider, window.With(service), oldest); err != nil || event != nil {
		return nil, err
	}
	counted, err := e.provider.Aggregate(ctx, logs.Aggregation{Query: window, GroupBy: string(logs.RoleService), Limit: maxServices})
	if fault.Is(err, fault.FieldNotFound) {
		counted, err = &logs.Aggregated{}, nil
	}
	if err != nil {
		return nil, err
	}
	if len(counted.Groups) == 0 {
		return []fault.Warning{fault.Warn("no_service_field", "No event names a service in %q. Name the field as service_field in a profile.", e.fields[logs.RoleService].Name)}, nil
	}
	var names []string
	for _, group := range counted.Groups {
		names = append(names, shorten(group.Key, maxTitleChars))
	}
	if counted.Other > 0 {
		names = append(names, "and more")
	}
	return []fault.Warning{fault.Warn("unknown_service", "No event in this window comes from the service \"%s\". Those that logged: %s.",
		shorten(strings.Join(asked, `" or "`), maxValueChars), strings.Join(names, ", "))}, nil
}

// unknownField says nothing if the account may not list the fields.
func (e *emptiness) unknownField(ctx context.Context, field string) []fault.Warning {
	if _, optional := logs.OptionalRole(field); optional || slices.Contains(logs.Roles, logs.Role(field)) {
		return nil
	}
	schema, err := e.provider.Schema(ctx, e.query.Index)
	if err != nil || slices.ContainsFunc(schema.Types, func(t logs.FieldType) bool { return t.Path == strings.TrimSuffix(field, ".keyword") || t.Path == field }) {
		return nil
	}
	return []fault.Warning{fault.Warn(string(fault.FieldNotFound), "No field named %q was seen; searchops mapping lists those that were.", shorten(field, maxValueChars))}
}

// nearestData says where there are events, given that the window has none.
func (e *emptiness) nearestData(ctx context.Context) (fault.Warning, error) {
	window := e.query.Range
	var nearest []string
	var at time.Time
	for _, side := range []struct {
		beyond logs.Range
		end    end
		words  string
	}{
		{logs.Range{To: window.From}, newest, "the last one before it is at "},
		{logs.Range{From: window.To}, oldest, "the first one after it is at "},
	} {
		if side.beyond.Open() {
			continue
		}
		event, err := oneEvent(ctx, e.provider, e.unfiltered(side.beyond), side.end)
		if fault.Is(err, fault.InvalidParameter) { // a command can only be asked for a whole range
			return fault.Warn("no_data_in_window", "This window holds no events at any level."), nil
		} else if err != nil {
			return fault.Warning{}, err
		}
		if event != nil {
			nearest, at = append(nearest, side.words+doc.Time(event.Time)), cmp.Or(at, event.Time.UTC())
		}
	}
	if len(nearest) > 0 {
		warning := fault.Warn("no_data_in_window", "This window holds no events at any level: %s.", strings.Join(nearest, ", and "))
		warning.Nearest = at
		return warning, nil
	}
	if !window.Open() {
		if event, err := oneEvent(ctx, e.provider, e.unfiltered(logs.Range{}), oldest); err != nil || event != nil {
			return fault.Warn("no_time", "There are events, but none has a time in %q, so no window holds any. Name the field as timestamp_field in a profile, or read a file without --from and --to.",
				e.fields[logs.RoleTimestamp].Name), err
		}
	}
	return fault.Warn("empty_input", "The source holds no events at all."), nil
}

// end is the end of a range from which to take an event.
type end bool

const (
	oldest end = true
	newest end = false
)

// oneEvent gives nil if nothing matches.
func oneEvent(ctx context.Context, provider logs.Provider, query logs.Query, from end) (*logs.Event, error) {
	page, err := provider.Search(ctx, logs.Search{Query: query, Limit: 1, OldestFirst: from == oldest, SkipTotal: true})
	if err != nil || len(page.Events) == 0 {
		return nil, err
	}
	return &page.Events[0], nil
}
