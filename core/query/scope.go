// Package query reads what a caller asks for: words, conditions, DQL and times.
// It gives a typed filter tree and absolute times, and does no I/O.
package query

import (
	"cmp"
	"slices"
	"strings"

	"github.com/searchops-dev/searchops/core/fault"
	"github.com/searchops-dev/searchops/core/logs"
	"github.com/searchops-dev/searchops/core/pattern"
)

// Scope selects events. Every operation on events takes the same one. Source
// and Service may each hold several names, as JoinNames writes them.
type Scope struct {
	Source  string   `json:"source,omitempty" names:"true" max:"1000" help:"Configured source; a,b reads several"`
	Index   string   `json:"index,omitempty" max:"256" help:"Index pattern, or names of files"`
	Service string   `json:"service,omitempty" names:"true" max:"4096" help:"Only this service; a,b for several"`
	Level   string   `json:"level,omitempty" enum:"all,trace,debug,info,warn,error,fatal" help:"This level and worse"`
	Query   string   `json:"query,omitempty" max:"8192" help:"Words, \"phrases\", -exclusions; pasted text is never syntax"`
	Where   []string `json:"where,omitempty" max:"32" help:"field=value, or with != >= <= > <"`
	DQL     string   `json:"dql,omitempty" max:"8192" help:"Dashboards query: status:(502 or 503) and not host:web-*"`
	Pattern string   `json:"pattern,omitempty" max:"16384" help:"Only events of this template"`
	From    string   `json:"from,omitempty" max:"64" help:"Start: 15m, now-1d/d, ISO or epoch"`
	To      string   `json:"to,omitempty" max:"64" help:"End, exclusive"`
	View    string   `json:"view,omitempty" max:"100" help:"Saved view to start from"`
}

// AllLevels is the level that lifts an operation's default one.
const AllLevels = "all"

// Scoped gives the scope of an input that embeds one.
func (scope *Scope) Scoped() *Scope { return scope }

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

// Over lays the scope over another. Its words, conditions and DQL narrow the
// other's, and whatever else it sets takes the place of the other's.
func (scope *Scope) Over(base Scope) Scope {
	return Scope{
		Source: cmp.Or(scope.Source, base.Source), Index: cmp.Or(scope.Index, base.Index),
		Service: cmp.Or(scope.Service, base.Service), Level: cmp.Or(scope.Level, base.Level), Pattern: cmp.Or(scope.Pattern, base.Pattern),
		Query: strings.TrimSpace(base.Query + " " + scope.Query), Where: slices.Concat(base.Where, scope.Where), DQL: AndDQL(base.DQL, scope.DQL),
		From: cmp.Or(scope.From, base.From), To: cmp.Or(scope.To, base.To),
	}
}

// Filter holds every condition of the scope but the level.
func (scope *Scope) Filter() (logs.Filter, error) {
	filters := []logs.Filter{serviceFilter(scope.Service)}
	for _, text := range scope.Where {
		condition, err := ParseCondition(text)
		if err != nil {
			return nil, err
		}
		if err := RefuseSecret("filtered on", condition.Field); err != nil {
			return nil, err
		}
		condition, ok := condition.inMilliseconds()
		if !ok {
			return nil, fault.Invalid("where %q needs a plain number", fault.Echo(text)).WithHint(unitHint)
		}
		filters = append(filters, condition.filter())
	}
	words, err := ParseWords(scope.Query)
	if err != nil {
		return nil, err
	}
	dql, err := ParseDQL("dql", scope.DQL)
	if err != nil {
		return nil, err
	}
	filters = append(filters, words, dql)
	if scope.Pattern != "" {
		template, err := pattern.Parse(scope.Pattern)
		if err != nil {
			return nil, err
		}
		filters = append(filters, logs.Matches{Template: template})
	}
	filter := logs.And(filters...)
	return filter, refuseGuess(filter)
}

// serviceFilter also takes the whole text as a name, since a service's own may hold a comma.
func serviceFilter(list string) logs.Filter {
	names := SplitNames(list)
	if list != "" && !slices.Contains(names, list) {
		names = append(names, list)
	}
	filters := make([]logs.Filter, len(names))
	for i, name := range names {
		filters[i] = logs.Equals{Field: string(logs.RoleService), Value: name}
	}
	return either(filters...)
}
