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
	types := map[string][]string{}
	var timeless []string
	step := (len(s.parts) + schemaFiles - 1) / schemaFiles
	for i := 0; i < len(s.parts) && ctx.Err() == nil; i += step {
		pt := s.parts[i]
		if err := s.prepare(ctx, parser, pt); err != nil {
			return nil, readFailure(pt.Name, err)
		}
		if pt.holdsSpans() {
			continue
		}
		events, timed := 0, false
		_, err := parser.Scan(pt.section(ctx, 0, schemaBytes), func(r *parse.Record) bool {
			for field := range r.Fields() {
				if t := typeOf(field); !slices.Contains(types[field.Path], t) && len(types) < maxSchemaFields {
					types[field.Path] = append(types[field.Path], t)
				}
			}
			events, timed = events+1, timed || r.Time != logs.NoTime
			return true
		})
		if events > 0 && !timed {
			timeless = append(timeless, pt.Name)
		}
		if err != nil {
			return nil, readFailure(pt.Name, err)
		}
	}
	s.memory.note(parser.News())
	schema := &logs.Schema{Coverage: logs.Coverage{Fields: s.bindings(), Warnings: listingWarnings(s.listing)}}
	if len(types) == maxSchemaFields {
		schema.Warnings = append(schema.Warnings, fault.Warn("too_many_fields", "Only the first %d fields are listed.", maxSchemaFields))
	}
	schema.Formats = map[string]string{}
	for _, pt := range s.parts {
		if pt.format != nil && !pt.holdsSpans() {
			schema.Formats[pt.Name] = pt.format.lines.Name()
		}
		if pt.holdsSpans() || pt.format == nil && spanLayout(ctx, pt.View) != "" {
			schema.Spans = append(schema.Spans, pt.Name)
		}
	}
	schema.Partial = len(schema.Warnings) > 0
	if len(timeless) > 0 {
		schema.Warnings = append(schema.Warnings, noTimes(timeless))
	}
	for _, path := range slices.Sorted(maps.Keys(types)) {
		slices.Sort(types[path])
		t := strings.Join(types[path], "|")
		if path == schema.Fields[logs.RoleTimestamp].Name {
			t = "date"
		}
		schema.Types = append(schema.Types, logs.FieldType{Path: path, Type: t, Groupable: true})
	}
	return schema, ctx.Err()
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
