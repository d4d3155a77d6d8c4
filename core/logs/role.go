package logs

import (
	"slices"
	"strings"
)

// Role is the meaning of a field, whatever a source calls it. Wherever a
// request names a field, the name of a role stands for the field that plays it.
type Role string

// The roles.
const (
	RoleTimestamp Role = "timestamp"
	RoleMessage   Role = "message"
	RoleService   Role = "service"
	RoleLevel     Role = "level"
	RoleTraceID   Role = "traceId"
)

// The roles that many sources lack, and for which nothing is assumed. Where an
// event has a field of exactly that name, the name means the field.
const (
	RoleError    Role = "error"
	RoleStack    Role = "stack"
	RoleInstance Role = "instance"
	RoleVersion  Role = "version"
	RoleRoute    Role = "route"
	RoleStatus   Role = "status"
	RoleSpanID   Role = "spanId"
	// RoleDuration is in milliseconds, whatever unit the source writes.
	RoleDuration Role = "durationMs"
)

// Roles lists the roles that every source is bound for.
var Roles = []Role{RoleTimestamp, RoleMessage, RoleService, RoleLevel, RoleTraceID}

// OptionalRoles lists the others.
var OptionalRoles = []Role{RoleError, RoleStack, RoleInstance, RoleVersion, RoleRoute, RoleStatus, RoleSpanID, RoleDuration}

// rolePrefix makes a name mean an optional role even in an event that has a field of the role's name.
const rolePrefix = "role."

// Explicit gives the name of an optional role that no field of the event overrules, such as "role.route".
func (r Role) Explicit() string { return rolePrefix + string(r) }

// OptionalRole gives the optional role that a name stands for, in either spelling.
func OptionalRole(name string) (role Role, is bool) {
	role = Role(strings.TrimPrefix(name, rolePrefix))
	return role, slices.Contains(OptionalRoles, role)
}

// Origin says how a role was bound to a field.
type Origin string

// The origins, strongest first.
const (
	// FromProfile: the source's profile names the field.
	FromProfile Origin = "profile"
	// Detected: the source has a field that is known to play the role.
	Detected Origin = "detected"
	// ByConvention: nothing was found, and the most common name is assumed.
	ByConvention Origin = "convention"
)

// Binding is the field that plays a role.
type Binding struct {
	Name   string `json:"name"`
	Origin Origin `json:"origin"`
}

// Bindings holds the field of every role.
type Bindings map[Role]Binding

// Profile names the fields of a source by role. A role that it lacks is detected.
type Profile map[Role]string
