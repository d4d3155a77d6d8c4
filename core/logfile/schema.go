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
func (p *Provider) Schema(ctx context.Context, _ string) (*logs.Schema, error) {
	s, err := p.look(ctx)
	if err != nil {
		return nil, err
	}
	parser := parse.NewParser(p.options.Profile)
	types := map[string][]string{}
	step := (len(s.parts) + schemaFiles - 1) / schemaFiles
	for i := 0; i < len(s.parts) && ctx.Err() == nil; i += step {
		pt := s.parts[i]
		if err := s.prepare(ctx, parser, pt); err != nil {
			return nil, readFailure(pt.Name, err)
		}
		if pt.holdsSpans() {
			continue
		}
		_, err := parser.Scan(pt.span(ctx, 0, schemaBytes), func(r *parse.Record) bool {
			for field := range r.Fields() {
				if t := typeOf(field); !slices.Contains(types[field.Path], t) && len(types) < maxSchemaFields {
					types[field.Path] = append(types[field.Path], t)
				}
			}
			return true
		})
		if err != nil {
			return nil, readFailure(pt.Name, err)
		}
	}
	s.memory.note(parser.News())
	schema := &logs.Schema{Coverage: logs.Coverage{Fields: s.bindings(), Warnings: listingWarnings(s.listing)}}
	if len(types) == maxSchemaFields {
		schema.Warnings = append(schema.Warnings, fault.Warn("too_many_fields", "Only the first %d fields are listed.", maxSchemaFields))
	}
	schema.Partial = len(schema.Warnings) > 0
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
