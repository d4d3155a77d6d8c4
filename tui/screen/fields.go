package screen

import (
	"context"
	"slices"

	"github.com/searchops-dev/searchops/core"
	"github.com/searchops-dev/searchops/core/logs"
)

// Fields holds the fields of the index in use, for completion and pickers.
type Fields struct {
	of  core.Place
	All []logs.FieldType
	// ready is set once the source has answered, even if it refused.
	ready   bool
	request Request
	waiting []func()
}

// WithFields calls then once the fields of the scope's index are known.
func (ui *Context) WithFields(then func()) {
	in, s := ui.Owner().Scope, &ui.Fields
	if place := (core.Place{Source: in.Source, Index: in.Index}); s.of != place || len(s.All) == 0 && !s.request.Running() {
		s.of, s.All, s.ready, s.waiting = place, nil, false, nil
		session := ui.Session
		Ask(ui, &s.request, func(ctx context.Context, _ func(Reply)) ([]logs.FieldType, error) {
			// An account that may not read the mapping can still filter, without completion.
			if result, _ := core.Mapping.Run(ctx, session, core.MappingInput{Place: place, Limit: MaxFields}); result != nil {
				return result.Mapping, nil
			}
			return nil, nil
		}, func(fields []logs.FieldType) {
			s.All, s.ready = withRoles(fields), true
			for _, then := range s.waiting {
				then()
			}
		})
	}
	if s.ready {
		then()
	} else {
		s.waiting = append(s.waiting, then)
	}
}

// withRoles puts first the roles that can be filtered on by their own names.
func withRoles(fields []logs.FieldType) []logs.FieldType {
	if len(fields) == 0 {
		return nil
	}
	var roles []logs.FieldType
	for _, role := range []logs.Role{logs.RoleService, logs.RoleInstance, logs.RoleRoute, logs.RoleLevel, logs.RoleTraceID, logs.RoleDuration} {
		roles = append(roles, logs.FieldType{Path: string(role), Type: "role", Groupable: true})
		fields = slices.DeleteFunc(fields, func(f logs.FieldType) bool { return f.Path == string(role) })
	}
	return append(roles, fields...)
}

// Has reports whether a name is that of a field of the source, or of a role.
func (f *Fields) Has(name string) bool {
	if role, isRole := logs.OptionalRole(name); isRole && name == role.Explicit() {
		return true
	}
	return slices.ContainsFunc(f.All, func(field logs.FieldType) bool { return field.Path == name })
}
