package tui

import (
	"context"
	"slices"

	"github.com/searchops-dev/searchops/core"
	"github.com/searchops-dev/searchops/core/logs"
)

// schema holds the fields of the index in use, for completion and pickers.
type schema struct {
	of     core.Place
	fields []logs.FieldType
	// ready is set once the source has answered, even if it refused.
	ready   bool
	request request
	waiting []func()
}

// withFields calls then once the fields of the scope's index are known.
func (a *app) withFields(then func()) {
	in, s := a.owner().scope, &a.schema
	if place := (core.Place{Source: in.Source, Index: in.Index}); s.of != place || len(s.fields) == 0 && !s.request.running() {
		s.of, s.fields, s.ready, s.waiting = place, nil, false, nil
		session := a.session
		ask(a, &s.request, func(ctx context.Context, _ func(reply)) ([]logs.FieldType, error) {
			// An account that may not read the mapping can still filter, without completion.
			if result, _ := core.Mapping.Run(ctx, session, core.MappingInput{Place: place, Limit: maxFields}); result != nil {
				return result.Mapping, nil
			}
			return nil, nil
		}, func(fields []logs.FieldType) {
			s.fields, s.ready = withRoles(fields), true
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
	for _, role := range []logs.Role{logs.RoleService, logs.RoleLevel, logs.RoleTraceID} {
		roles = append(roles, logs.FieldType{Path: string(role), Type: "role", Groupable: true})
		fields = slices.DeleteFunc(fields, func(f logs.FieldType) bool { return f.Path == string(role) })
	}
	return append(roles, fields...)
}
