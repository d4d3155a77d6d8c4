package core

import (
	"context"
	"encoding/json"
	"maps"
	"slices"
	"strings"

	"github.com/searchops-dev/searchops/core/doc"
	"github.com/searchops-dev/searchops/core/fault"
	"github.com/searchops-dev/searchops/core/logs"
	"github.com/searchops-dev/searchops/core/op"
	"github.com/searchops-dev/searchops/core/query"
	"github.com/searchops-dev/searchops/core/redact"
	"github.com/searchops-dev/searchops/core/session"
)

// Mapping lists the fields of an index or of files.
var Mapping = op.New(op.About{
	Path: "mapping", Tool: "searchops_mapping", ReadsLogs: true, Timeout: callTimeout,
	Summary:  "List the fields, their types, and the roles that they play",
	Details:  "Shows what where, dql and groupBy can name.",
	Examples: []string{"searchops mapping --index 'logs-*'", "searchops mapping --match kubernetes", "searchops mapping app.log"},
}, listFields)

// MappingInput asks for fields.
type MappingInput struct {
	Place
	Match string `json:"match,omitempty" max:"256" help:"Only paths that contain this"`
	Limit int    `json:"limit,omitempty" default:"400" min:"1" max:"5000" shrink:"true" help:"Fields to list"`
	Raw   bool   `json:"raw,omitempty" help:"Add the server's own mapping, up to 256 KiB"`
}

// MappingResult lists fields by path.
type MappingResult struct {
	Total     int              `json:"total"`
	Returned  int              `json:"returned"`
	Truncated bool             `json:"truncated"`
	Mapping   []logs.FieldType `json:"mapping"`
	// Formats names the log format of each file that has one.
	Formats map[string]string `json:"formats,omitempty"`
	// Spans lists the indices or files that hold spans.
	Spans []string        `json:"spans,omitempty"`
	Raw   json.RawMessage `json:"raw,omitempty"`
	Reading
}

func listFields(ctx context.Context, s *session.Session, in MappingInput) (*MappingResult, error) {
	t, err := resolve(ctx, s, query.Scope{Source: in.Source, Index: in.Index}, defaultWindow)
	if err != nil {
		return nil, err
	}
	t.anyLevel.Range = logs.Range{}
	schema, err := t.Schema(ctx, t.anyLevel.Index)
	if err != nil {
		return nil, err
	}
	fields := []logs.FieldType{}
	for _, field := range schema.Types {
		if strings.Contains(strings.ToLower(field.Path), strings.ToLower(in.Match)) {
			field.Groupable = field.Groupable && !redact.SecretKey(field.Path)
			fields = append(fields, field)
		}
	}
	shown := fields[:min(len(fields), in.Limit)]
	result := &MappingResult{
		Total: len(fields), Returned: len(shown), Truncated: len(shown) < len(fields),
		Mapping: shown, Formats: maps.Clone(schema.Formats), Spans: slices.Clone(schema.Spans), Reading: t.read(schema.Coverage),
	}
	if !in.Raw {
		return result, nil
	}
	raw, err := t.raw("raw")
	if err != nil {
		return nil, err
	}
	if result.Raw, err = raw.RawMapping(ctx, t.anyLevel.Index); err != nil {
		return nil, err
	}
	if len(result.Raw) > maxRawMappingBytes {
		return nil, fault.New(fault.ResponseTooLarge, "the raw mapping has %s, and the limit is %s", doc.Bytes(int64(len(result.Raw))), doc.Bytes(maxRawMappingBytes)).
			WithHint("Name one index, or leave out raw to list the fields.")
	}
	return result, nil
}

// Document lists the roles, then the fields.
func (r *MappingResult) Document() *doc.Doc {
	var formats, roles, fields [][]string
	for _, file := range slices.Sorted(maps.Keys(r.Formats)) {
		formats = append(formats, []string{file, r.Formats[file]})
	}
	for _, role := range boundRoles(r.Fields) {
		roles = append(roles, []string{string(role), r.Fields[role].Name, string(r.Fields[role].Origin)})
	}
	for _, field := range r.Mapping {
		fields = append(fields, []string{field.Path, field.Type, yesNo(field.Groupable)})
	}
	return r.document(someOf(r.Returned, int64(r.Total), "field"), func(d *doc.Doc) {
		d.Table([]doc.Column{{Name: "File"}, {Name: "Format"}}, formats)
		d.Facts([2]string{"Spans", strings.Join(r.Spans, ", ")})
		d.Table([]doc.Column{{Name: "Role"}, {Name: "Field"}, {Name: "Origin", Tones: map[string]doc.Tone{string(logs.ByConvention): doc.Alert}}}, roles)
		d.Table([]doc.Column{{Name: "Field"}, {Name: "Type"}, {Name: "Groupable"}}, fields)
		if len(r.Raw) > 0 {
			d.JSON(r.Raw)
		}
	})
}

// boundRoles lists the roles that every source has, and then the others that this one has.
func boundRoles(fields logs.Bindings) []logs.Role {
	others := slices.DeleteFunc(slices.Clone(logs.OptionalRoles), func(role logs.Role) bool { return fields[role].Name == "" })
	return slices.Concat(logs.Roles, others)
}

func yesNo(yes bool) string {
	if yes {
		return "yes"
	}
	return "no"
}
