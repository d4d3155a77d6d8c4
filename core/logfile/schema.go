package logfile

import (
	"bytes"
	"context"
	"maps"
	"slices"
	"strings"

	"github.com/searchops-dev/searchops/core/fault"
	"github.com/searchops-dev/searchops/core/logs"
	"github.com/searchops-dev/searchops/core/parse"
)

// Schema lists the fields at the start of some of the files, spread evenly.
func (p *Provider) Schema(ctx context.Context, index string) (*logs.Schema, error) {
	s, err := p.look(ctx, index)
	if err != nil {
		return nil, err
	}
	defer s.listing.Release()
	parser := p.newParser()
	reader := newSpanReader(parser)
	found := &survey{types: map[string][]string{}, roles: map[logs.Role]bool{}}
	schema := &logs.Schema{Formats: map[string]string{}}
	files := len(s.listing.Views)
	step := (files + schemaFiles - 1) / schemaFiles
	for i := 0; i < len(s.parts) && ctx.Err() == nil; i++ {
		pt := s.parts[i]
		if i < files && i%step == 0 {
			if err := s.prepare(ctx, parser, pt); err != nil {
				return nil, readFailure(pt.Name, err)
			}
		}
		size, _ := pt.Stamp()
		hasSpans := pt.opensWithSpans() || i >= files && size > 0 || i < files && spanLayout(ctx, pt.View) != ""
		if pt.format != nil && !pt.format.streamed {
			name, more, err := s.survey(ctx, reader, pt, found)
			if err != nil {
				return nil, readFailure(pt.Name, err)
			} else if hasSpans = hasSpans || more; name != "" {
				schema.Formats[pt.Name] = name
			}
		}
		if hasSpans {
			schema.Spans = append(schema.Spans, pt.Name)
		}
	}
	schema.Spans = slices.Compact(slices.Sorted(slices.Values(schema.Spans)))
	s.memory.note(parser.News())
	schema.Coverage = logs.Coverage{Fields: s.bindings(), Warnings: listingWarnings(s.listing)}
	found.describe(schema, p.options.Profile)
	return schema, ctx.Err()
}

// survey is what the starts of some files show.
type survey struct {
	// types holds those of each field, and roles the optional ones that some event has.
	types    map[string][]string
	roles    map[logs.Role]bool
	timeless []string
}

// survey adds the start of a part to what was found. It gives the name of its log lines' format, if it has any there.
func (s *snapshot) survey(ctx context.Context, reader *spanReader, pt *part, found *survey) (format string, hasSpans bool, err error) {
	var run spanRun
	if pt.opensWithSpans() {
		if run, err = reader.run(pt.Reader(ctx), pt.format, 0, schemaBytes, nil); err != nil {
			return "", true, err
		}
		if length, _, _ := pt.Length(ctx, run.end+1); run.end >= min(length, schemaBytes) {
			return "", true, nil
		}
	}
	if err := s.prepareLines(ctx, reader, pt); err != nil {
		return "", false, err
	}
	start := pt.section(ctx, run.end, schemaBytes)
	start.Aside = func(*parse.Record, int) { hasSpans = true }
	err = found.read(reader.parser, start, pt.Name)
	return pt.format.lines.Name(), hasSpans, err
}

func (s *survey) read(parser *parse.Parser, start parse.Span, name string) error {
	events, timed := 0, false
	_, err := parser.Scan(start, func(r *parse.Record) bool {
		for field := range r.Fields() {
			if t := typeOf(field); !slices.Contains(s.types[field.Path], t) && len(s.types) < maxSchemaFields {
				s.types[field.Path] = append(s.types[field.Path], t)
			}
		}
		for i := 0; i < len(logs.OptionalRoles) && events < schemaRoleEvents; i++ {
			role := logs.OptionalRoles[i]
			s.roles[role] = s.roles[role] || len(r.AppendValues(nil, string(role))) > 0
		}
		events, timed = events+1, timed || r.Time != logs.NoTime
		return true
	})
	if events > 0 && !timed {
		s.timeless = append(s.timeless, name)
	}
	return err
}

func (s *survey) describe(schema *logs.Schema, profile logs.Profile) {
	if len(s.types) == maxSchemaFields {
		schema.Warnings = append(schema.Warnings, fault.Warn("too_many_fields", "Only the first %d fields are listed.", maxSchemaFields))
	}
	if schema.Partial = len(schema.Warnings) > 0; len(s.timeless) > 0 {
		schema.Warnings = append(schema.Warnings, noTimes(s.timeless))
	}
	paths := slices.Sorted(maps.Keys(s.types))
	for _, path := range paths {
		t := strings.Join(slices.Sorted(slices.Values(s.types[path])), "|")
		if path == schema.Fields[logs.RoleTimestamp].Name {
			t = "date"
		}
		schema.Types = append(schema.Types, logs.FieldType{Path: path, Type: t, Groupable: true})
	}
	for _, role := range logs.OptionalRoles {
		if profile[role] != "" {
			schema.Fields[role] = logs.Binding{Name: profile[role], Origin: logs.FromProfile}
		} else if fields := parse.FieldsFor(role, paths); len(fields) > 0 && (s.roles[role] || role == logs.RoleError || role == logs.RoleStack) { // those two are rare
			schema.Fields[role] = logs.Binding{Name: fields[0], Origin: logs.Detected}
		} else if s.roles[role] {
			schema.Fields[role] = logs.Binding{Name: fromText, Origin: logs.Detected}
		}
	}
}

func typeOf(field parse.Field) string {
	switch {
	case !field.Literal:
		return "string"
	case bytes.ContainsAny(field.Value[:1], "tf"):
		return "boolean"
	default:
		return "number"
	}
}
