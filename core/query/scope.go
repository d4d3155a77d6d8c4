// Package query reads what a caller asks for: words, conditions and times. It
// gives a typed filter tree and absolute times, and does no I/O.
package query

import (
	"strings"

	"github.com/searchops-dev/searchops/core/logs"
	"github.com/searchops-dev/searchops/core/pattern"
)

// Scope selects events. Every operation on events takes the same one.
type Scope struct {
	Source  string   `json:"source,omitempty" max:"200" help:"Name of a configured source; omit for the default one"`
	Index   string   `json:"index,omitempty" max:"256" help:"Index, alias, data stream or wildcard pattern; defaults to the source's own"`
	Service string   `json:"service,omitempty" max:"512" help:"Only this service"`
	Level   string   `json:"level,omitempty" enum:"all,trace,debug,info,warn,error,fatal" help:"Only this level and worse"`
	Query   string   `json:"query,omitempty" max:"8192" help:"Words, \"phrases\" and -exclusions to find in the message; pasted log text needs no escaping"`
	Where   []string `json:"where,omitempty" max:"32" help:"Conditions that must all hold: field=value, or with !=, >=, <=, > or <"`
	Pattern string   `json:"pattern,omitempty" max:"16384" help:"Only events of this template, as investigate and patterns give it"`
	From    string   `json:"from,omitempty" max:"64" help:"Start, inclusive: now-15m, 15m, an ISO time or epoch"`
	To      string   `json:"to,omitempty" max:"64" help:"End, exclusive, written like from"`
}

// AllLevels is the level that lifts an operation's default one.
const AllLevels = "all"

// Normalize accepts every spelling of a level, such as WARNING.
func (scope *Scope) Normalize() {
	if level := logs.ParseLevel(strings.TrimSpace(scope.Level)); level != "" {
		scope.Level = string(level)
	}
}

// SetRange pins the scope to absolute times.
func (scope *Scope) SetRange(r logs.Range) {
	scope.From, scope.To = FormatTime(r.From), FormatTime(r.To)
}

// Filter holds every condition of the scope but the level.
func (scope *Scope) Filter() (logs.Filter, error) {
	var filters []logs.Filter
	if scope.Service != "" {
		filters = append(filters, logs.Equals{Field: string(logs.RoleService), Value: scope.Service})
	}
	for _, text := range scope.Where {
		condition, err := ParseCondition(text)
		if err != nil {
			return nil, err
		}
		filter, err := condition.filter()
		if err != nil {
			return nil, err
		}
		filters = append(filters, filter)
	}
	words, err := ParseWords(scope.Query)
	if err != nil {
		return nil, err
	}
	filters = append(filters, words)
	if scope.Pattern != "" {
		template, err := pattern.Parse(scope.Pattern)
		if err != nil {
			return nil, err
		}
		filters = append(filters, logs.Matches{Template: template})
	}
	return logs.And(filters...), nil
}
